"""Uploads over HTTP: who can open one, the limits, and how long it is kept."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.http import QueryDict
from django.utils import timezone
from PIL import Image

from apps.beekeeping.data_forms import RecordForm
from apps.hives.files import sweeping, uploading, views
from apps.hives.files.access import may_send
from apps.hives.files.models import Blob, Upload, path_of
from apps.hives.models import Hive
from apps.hives.quotas import Quotas
from apps.hives.releases import start_hive
from apps.personal.settling import settle_all
from apps.projects.changes import Refused, changing, delete_project
from apps.projects.scope import across_projects, in_projects
from apps.records import restoring
from apps.records.changes import Misfit, correct_record
from apps.records.collection import access_collection
from apps.records.exporting import export_folder
from tests.apps import TEXT, app_files, dance, shape, step, store
from tests.capabilities.photos import ANY, FILE, PRIVATE, encoded, phone_photo, with_files
from tests.hives.conftest import clock
from tests.personal.people import App, Browser
from tests.records.shop import downloaded
from tests.records.test_folders import restore
from tests.swarm.building import Page

__all__ = ["clock"]
PHOTO = phone_photo()
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def _afresh(clock):
    cache.clear()


class Album(App):
    def __init__(self, files=None, slug="notes", **parts):
        self._files = files or with_files(**{"access": PRIVATE} | parts)
        super().__init__(slug)

    def publish(self, _usual):
        super().publish(self._files)


class Person(Browser):
    def __init__(self, app, name=None, place="a", query=""):
        super().__init__()
        self.app, self.base, self.query = app, f"/{place}/{app.slug}/files/", query
        self.user = (self.sign_in(name) if name else self).user_in(app)

    def try_upload(self, name="cat.jpg", content=PHOTO):
        return self.post(self.base + self.query, {"name": name, "file": SimpleUploadedFile("file", content)})

    def upload(self, *given):
        response = self.try_upload(*given)
        assert response.status_code == 201, response.content
        return response.json()

    def refusal(self, *given):
        return self.try_upload(*given).json()["error"]

    def keep(self, name="cat.jpg", content=PHOTO, **fields):
        self.do(self.app, file=(file := self.upload(name, content)), id=name, **fields)
        return file

    def fetch(self, file, query="", **headers):
        """The bytes, or None."""
        self.response = self.get(f"{self.base}{file['id']}{query or self.query}", headers=headers)
        assert self.response.status_code in (200, 404)
        return downloaded(self.response) if self.response.streaming else None

    def may_send(self, file):
        with in_projects(self.app.project.id):
            return may_send(self.app.hive, self.user, {"more": [file]}, {})


def blobs():
    return [path_of(key) for key in Blob.objects.values_list("key", flat=True)]


def sweep(after=timedelta(hours=2)):
    """Returns the names of the uploads that are left."""
    with across_projects():
        Upload.objects.update(wanted=F("wanted") - after)
        Blob.objects.update(created=F("created") - after)
        sweeping.sweep_uploads()
        sweeping.sweep_blobs()
        return sorted(Upload.objects.values_list("name", flat=True))


def test_a_file_opens_and_can_be_sent_only_for_those_who_may_read_its_record():
    ann, bob = Person(app := Album()), Person(app)
    file = ann.upload()
    for _before_and_after in range(2):
        assert len(ann.fetch(file)) == file["size"]
        assert ann.may_send(file)
        assert (bob.fetch(file), bob.fetch(file, "?view"), bob.may_send(file)) == (None, None, False)
        ann.do(app, more=[file])
    assert not any(ann.may_send(file | change) for change in ({"name": "a.exe"}, {"size": 1}, {"id": "\0\ud800"}))
    bob.do(app, text=file["id"], id=file["id"])
    assert bob.fetch(file) is None
    assert Person(Album(slug="other")).fetch(file) is None


def test_it_is_open_for_as_long_as_a_readable_record_holds_it():
    ann, bob = Person(app := Album(access={"read": ["signedIn"], "change": ["visitor"]})), Person(app, "bob")
    file = ann.keep()
    assert bob.fetch(file)
    assert bob.may_send(file)
    assert ann.fetch(file) is None
    bob.do(app, "DropHoney", id="cat.jpg")
    assert (bob.fetch(file), bob.may_send(file)) == (None, False)


@slow
def test_a_feed_that_skips_the_rules_opens_only_the_files_that_it_sends():
    feed = {"collection": "notes", "as": "app", "where": {"room": "${page.room}"}}
    parts = {"page": (shape(room=TEXT), {"room": ""})}
    for slug, fields, opens in (("whole", {}, True), ("words", {"fields": ["text"]}, False)):
        ann, bob = Person(app := Album(slug=slug, feeds={"notes": feed | fields}, **parts)), Person(app)
        file = ann.keep(room="码")
        assert bool(bob.fetch(file, waggle_page=json.dumps({"room": "码"}))) == opens
        for page in ('{"room": "other"}', '{"room": {"not": ""}}', "[", "[]", "[" * 3000):
            assert bob.fetch(file, waggle_page=page) is None


def test_an_app_without_the_permission_or_without_uploads_takes_nothing():
    ann = Person(Album(app_files()))
    assert ann.try_upload().status_code == 404
    assert "files" not in ann.get("/a/notes/").context["setup"]
    assert "allow-modals" not in ann.get("/a/notes/").text
    assert "not allowed" in Person(Album(slug="prints", uploads=None)).refusal()
    assert blobs() == []


@slow
def test_only_those_who_could_send_a_file_may_upload_one():
    adding = dance(store("add", "add", {"record": {"file": "${input.file}"}}), startedBy="signedIn")
    app = Album(dances={"AddDance": adding})
    assert Person(app).refusal() == "Sign in to do that."
    assert Person(app, "ann").upload()


def test_what_does_not_fit_is_refused_in_words_and_leaves_nothing():
    ann = Person(Album(uploads={"kinds": ["picture"], "megabytes": 1}))
    for name, content, words in (
        ("empty.jpg", b"", "“empty.jpg” is empty"),
        ("big.jpg", PHOTO.ljust(1_000_001), "the limit is 1 MB"),
        ("notes.pdf", b"%PDF-1.7", "takes only pictures"),
        ("logo.svg", b"<svg onload='alert(1)'/>", "takes only pictures"),
        ("page.png", b"<html></html>", "is not a picture"),
        ("half.jpg", phone_photo(400, 400)[:-500], "is damaged"),
    ):
        assert words in ann.refusal(name, content)
    assert "No file arrived" in ann.post(ann.base).json()["error"]
    assert blobs() == []


def test_content_decides_what_is_a_picture_and_nothing_is_served_to_be_shown():
    ann = Person(Album(uploads=ANY))
    hidden = ann.upload("scan.bin")
    assert (hidden["name"], hidden["type"]) == ("scan.bin.jpg", "image/jpeg")
    assert b"Exif" not in ann.fetch(hidden)
    assert ann.upload("paint.BMP", encoded(Image.new("RGB", (2, 2)), "BMP"))["name"] == "paint.png"
    assert ann.fetch(ann.upload("health.txt", b"BMI of everyone in the club, by year")).startswith(b"BMI of")
    page = ann.upload('../..\\海边 "a"\r\n\u202e.html', b"<script>alert(1)</script>")
    assert page["name"] == "海边 _a____.html"
    assert ann.fetch(page, "?view") is None
    assert ann.fetch(page) == b"<script>alert(1)</script>"
    headers = ann.response.headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert headers["Content-Disposition"].startswith("attachment; filename*=utf-8''%E6%B5%B7")
    assert "no-store" in headers["Cache-Control"]


@slow
def test_a_person_and_an_app_each_have_a_quota_which_the_sweep_gives_back(monkeypatch):
    monkeypatch.setattr(uploading, "quotas", lambda: Quotas(file_megabytes=2, file_megabytes_a_person=1))
    ann, bob, cy = (Person(app) for app in [Album(uploads=ANY)] * 3)
    large = ("data.bin", bytes(900_000))
    ann.keep(*large)
    assert "You may keep 1 MB" in ann.refusal(*large)
    bob.upload(*large)
    assert "no room for more files" in cy.refusal(*large)
    owner = Person(ann.app, "olga")
    assert "2 MB of files" in Page(owner.get(f"/beekeeping/projects/project/{ann.app.project.id}/activity/")).text
    sweep()
    assert cy.upload(*large)


@slow
def test_too_many_uploads_at_once_are_turned_away(monkeypatch):
    ann = Person(Album())
    monkeypatch.setattr(uploading, "_queue", uploading.threading.Semaphore(0))
    assert "Many pictures are arriving" in ann.refusal()
    monkeypatch.setattr(views, "UPLOADS", views.Limit("few", 1, timedelta(minutes=1)))
    assert "is empty" in ann.refusal("a.jpg", b"")
    assert "Too many files" in ann.refusal("a.jpg", b"")


def test_the_sweep_takes_only_what_nothing_holds_and_its_bytes_too():
    nap = dance(step("nap", "clock.wait", {"ms": 10**9}), step("end"), input="NapHoney")
    ann = Person(app := Album(dances={"NapDance": nap}, honey={"NapHoney": shape(file=FILE)}))
    ann.upload("orphan.jpg")
    [orphan] = blobs()
    ann.keep("record.jpg")
    ann.keep("removed.jpg")
    ann.do(app, "DropHoney", id="removed.jpg")
    ann.do(app, "NapHoney", file=ann.upload("waiting.jpg"))
    ann.send(app, file=ann.upload("inbox.jpg"))
    assert len(sweep(timedelta(minutes=30))) == 5
    assert default_storage.exists(orphan)
    assert sweep() == ["inbox.jpg", "record.jpg", "waiting.jpg"]
    assert not default_storage.exists(orphan)
    paths = blobs()
    assert list(map(default_storage.exists, paths)) == [True] * 3
    delete_project(project=app.project, by=app.owner)
    assert (sweep(sweeping.SETTLING), blobs()) == ([], [])
    assert not any(map(default_storage.exists, paths))


@slow
def test_a_release_without_the_permission_closes_a_file_and_an_undo_brings_it_back():
    ann = Person(app := Album())
    file = ann.keep()
    config = json.loads(app_files()["app.json"]) | {"collections": {"seats": "NoteHoney"}}
    plan = json.loads(app_files()["plan.json"])
    del plan["data"]["notes"]
    App.publish(app, app_files(files={"plan.json": plan, "app.json": config | {"feeds": {}}}))
    assert ann.fetch(file) is None
    assert sweep() == ["cat.jpg"]
    app.undo()
    assert ann.fetch(file)


@slow
def test_a_preview_has_its_own_files_which_go_when_it_is_replaced():
    app = Album()

    def preview():
        with changing(app.project):
            start_hive(app.hive.release, Hive.Kind.PREVIEW)

    preview()
    ann, bob = (Person(app, "olga", "preview", f"?name={name}&role=visitor") for name in ("Ann", "Bob"))
    live, stranger = Person(app, "olga"), Person(app, "eve", "preview", ann.query)
    file = ann.upload("trial.jpg")
    assert ann.fetch(file)
    assert [each.fetch(file) for each in (bob, live, stranger)] == [None] * 3
    assert stranger.try_upload().status_code == 404
    live.keep("real.jpg")
    preview()
    assert (sweep(sweeping.SETTLING), len(blobs())) == (["real.jpg"], 1)


@slow
def test_a_persons_files_are_in_their_export_and_go_with_their_account():
    ann, bob = Person(app := Album(), "ann"), Person(app, "bob")
    file = ann.keep("海边.jpg")
    bob.keep("bob.jpg")
    ann.confirm()
    with zipfile.ZipFile(io.BytesIO(downloaded(ann.post("/accounts/data/export/")))) as archive:
        pictures = {name: archive.read(name) for name in archive.namelist() if name.endswith(".jpg")}
    assert pictures == {f"apps/notes/{file['id']}/海边.jpg": ann.fetch(file)}
    ann.delete_account()
    settle_all()
    assert sweep() == ["bob.jpg"]


@slow
def test_an_exported_app_is_restored_with_its_files(tmp_path):
    olga = Person(app := Album(), "olga")
    file = olga.keep()
    export_folder(app.project, tmp_path, by=app.owner)
    restore(tmp_path, app.owner)
    content, olga.base = olga.fetch(file), "/a/copy/files/"
    assert olga.fetch(file) == content
    (tmp_path / "data/files" / file["id"]).write_bytes(b"other")
    with pytest.raises(Refused, match="does not match its record"):
        restore(tmp_path, app.owner, "damaged")


@slow
def test_an_export_is_restored_though_a_record_names_a_file_that_has_gone(tmp_path):
    olga = Person(app := Album(), "olga")
    gone, kept = olga.keep("gone.jpg"), olga.keep()
    with across_projects():
        Upload.objects.filter(file_id=gone["id"]).delete()
    export_folder(app.project, tmp_path, by=app.owner)
    assert "not in the folder, and will not open: 1" in restore(tmp_path, app.owner)[1]
    olga.base = "/a/copy/files/"
    assert (olga.fetch(gone), bool(olga.fetch(kept))) == (None, True)


@slow
def test_the_sweep_spares_the_files_of_a_restore_that_takes_long(tmp_path, monkeypatch):
    olga = Person(app := Album(), "olga")
    file = olga.keep()
    export_folder(app.project, tmp_path, by=app.owner)

    def slowly(*given):
        upload = uploading.restored(*given)
        sweep(timedelta(minutes=30))
        return upload

    monkeypatch.setattr(restoring, "restored", slowly)
    restore(tmp_path, app.owner)
    olga.base = "/a/copy/files/"
    assert olga.fetch(file)
    assert not Blob.objects.filter(created__gt=timezone.now()).exists()


@slow
def test_only_the_owner_downloads_any_records_file_from_the_data_page_or_the_api():
    olga, ann = Person(app := Album(), "olga"), Person(app, "ann")
    file, loose = ann.keep(), ann.upload()
    listed = Page(olga.get(address := f"/beekeeping/projects/project/{app.project.id}/data/notes/"))
    assert "cat.jpg (" in listed.text
    [record] = [each for each in listed.links if each.startswith(f"{address}record/")]
    [link] = [each for each in Page(olga.get(record)).links if "/files/" in each]
    for each in (link, link.replace(f"{address}record/", "/api/v1/projects/notes/collections/notes/records/")):
        assert downloaded(response := olga.get(each)) == ann.fetch(file)
        assert response["Content-Disposition"] == 'attachment; filename="cat.jpg"'
        assert ann.get(each).status_code in (403, 404)
        assert olga.get(each.replace(file["id"], loose["id"])).status_code == 404


@slow
def test_an_owner_may_remove_a_records_file_but_not_rewrite_it():
    olga = Person(app := Album(), "olga")
    file = olga.keep()
    with in_projects(app.project.id):
        notes = access_collection(app.project, "notes", app.owner)
        [seen] = notes.with_ids(each["id"] for each in notes.records()).values()
        for wrong in ({"size": 1}, {"id": "../elsewhere"}):
            with pytest.raises(Misfit, match="cannot be changed"):
                correct_record(notes, seen, seen.data | {"file": file | wrong}, by=app.owner)
        choices = RecordForm(notes.table, seen.data).fields["f-file"].widget.choices
        assert [label.partition(" ")[0] for _value, label in choices] == ["—", "cat.jpg"]
        form = RecordForm(notes.table, seen.data, QueryDict("f-file="))
        assert form.is_valid()
        correct_record(notes, seen, form.record, by=app.owner)
        assert not any(each.get("file") for each in notes.records())
