"""`waggle export` and `waggle import`."""

import json
import subprocess
import zipfile

import pytest
from django.test import Client

from apps.accounts.models import User
from apps.formats.files import read_folder
from apps.gate.whole import check_app
from apps.hives import tasks
from apps.hives.access import look_at_app
from apps.hives.quotas import Quotas
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.records import changes
from apps.records.collection import access_collection
from apps.records.exporting import export_folder
from apps.records.restoring import import_folder
from apps.review.models import Golden
from tests.apps import TEXT, app_files, dance, note, shape, step, store
from tests.cli.test_commands import site, waggle
from tests.gate.written import check_as_written
from tests.records.shop import ITEM
from tests.releases.versions import version
from tests.server import ROOT, Server, Tab

__all__ = ["site"]


@pytest.fixture
def folder(shop, tmp_path):
    def export():
        export_folder(shop.project, tmp_path, by=shop.owner)
        return tmp_path

    return export


def restore(folder, by, slug="copy"):
    """Returns the project, and what was said."""
    files, said = read_folder(folder), []
    release = import_folder(
        folder=folder, files=files, checks=check_as_written(files), slug=slug, by=by, tell=said.append
    )
    return Project.objects.get(id=release.project_id), " ".join(said)


def person_id(project, person):
    return look_at_app(person, None, project.slug, "live").user["id"]


def records_of(project, by, name="notes"):
    with in_projects(project.id):
        return list(access_collection(project, name, by).records())


def test_a_members_only_app_stays_closed_and_only_the_owners_records_change_hands(shop, folder):
    Project.objects.update(audience="member")
    bob = User.objects.create(username="bob")
    mine = person_id(shop.project, shop.owner)
    shop.fill([{"id": f"room:{mine}", "text": mine}, {"id": "theirs", "text": "f" * 24}])
    copy, said = restore(folder(), bob)
    now = person_id(copy, bob)
    assert records_of(copy, bob) == [{"id": f"room:{now}", "text": now}, {"id": "theirs", "text": "f" * 24}]
    assert Client().get("/a/copy/").status_code == 404
    assert "Only members" in said and "now belongs to “bob”" in said


def test_importing_over_a_live_app_leaves_its_records_and_audience(shop, folder):
    shop.fill([{"id": "edited", "text": "Old"}, {"id": "removed", "text": "Old"}])
    exported = folder()
    shop.put("edited", text="New")
    shop.put("added", text="New")
    shop.do("DropHoney", id="removed")
    Project.objects.update(audience="signedIn")
    project, said = restore(exported, shop.owner, "notes")
    assert shop.records() == {"edited": {"text": "New"}, "added": {"text": "New"}}
    assert (project.audience, "were not loaded" in said) == ("signedIn", True)


def golden(text):
    then = {"refusal": None, "notified": [], "traces": []}
    honey = {"type": "GoHoney", "payload": {"id": "a", "text": "Tea"}}
    change = {"collection": "notes", "id": "a", "record": {"id": "a", "text": text}}
    take = {"at": 1, "seed": "s", "honey": honey, "fromBrowser": False, "then": then | {"changes": [change]}}
    return {"title": text, "at": 1, "seed": "s", "takes": [take]}


def test_approved_previews_come_along_unless_an_undo_has_left_them_behind(shop, folder):
    with in_projects(shop.project.id):
        for text in ("Tea", "As a later release had it"):
            Golden.objects.create(project=shop.project, approved_on="x", content=golden(text))
    exported = folder()
    assert [each.passed for each in check_app(read_folder(exported)) if each.kind == "golden"] == [True]
    for _twice in range(2):
        copy, _said = restore(exported, shop.owner)
    with in_projects(copy.id):
        assert [each.content for each in Golden.objects.all()] == [golden("Tea")]


@pytest.mark.parametrize("edited", [False, True])
def test_timers_carry_on_unless_the_code_was_edited(shop, folder, monkeypatch, edited):
    nap = dance(step("nap", "clock.wait", {"ms": 10**6}), note("up", "Woke"), input="NapHoney")
    tick = dance(note("tick", "Tick"), input=None, startedBy=None, schedule={"interval": 10**6})
    shop.publish(version(ITEM, dances={"NapDance": nap, "TickDance": tick}, honey={"NapHoney": shape()}))
    shop.do("NapHoney")
    exported = folder()
    if edited:
        path = exported / "dances/NapDance.dance.json"
        path.write_text(path.read_text().replace('"nap"', '"doze"'))
    copy, said = restore(exported, shop.owner)
    hive = access_collection(copy, "notes", shop.owner).hive
    for module in ("drain", "batches"):
        monkeypatch.setattr(f"apps.hives.{module}.now_ms", lambda: hive.committed + 10**6 + 1)
    for _turn in range(2):
        tasks.drain_hive(str(copy.id), hive.id)
    assert sorted(each["text"] for each in records_of(copy, shop.owner)) == (["Tick"] if edited else ["Tick", "Woke"])
    assert ("left out" in said) == edited


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("data/notes.json", '[{"id": "a"}]', "data/notes.json: Record 1: “text” is missing"),
        ("data/notes.json", '[{"id": "a", "te', "not valid JSON"),
        ("data/seats.json", None, "Copy the whole folder again"),
        ("export.json", '{"format": 2}', "newer Waggle"),
        ("export.json", None, "no export.json"),
        ("runs.json", "[1]", "damaged"),
    ],
)
def test_a_damaged_export_makes_no_app(shop, folder, path, text, said):
    exported = folder()
    (exported / path).write_text(text) if text else (exported / path).unlink()
    with pytest.raises(Refused, match=said):
        restore(exported, shop.owner)
    assert not Project.objects.filter(slug="copy").exists()


def test_an_export_over_the_quota_is_refused(shop, folder, monkeypatch):
    shop.fill([{"id": name, "text": ""} for name in "ab"])
    monkeypatch.setattr(changes, "quotas", lambda: Quotas(records=1))
    with pytest.raises(Refused, match="room for 1 more"):
        restore(folder(), shop.owner)


def test_the_zip_holds_the_same_folder(shop, folder):
    shop.put("a", text="Tea")
    exported = folder()
    on_disk = {f"notes/{path.relative_to(exported)}": path.read_bytes() for path in exported.rglob("*.*")}
    with zipfile.ZipFile(shop.zip()) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == on_disk


def test_commands_say_what_is_wrong_with_a_path(site, shop, tmp_path):
    (tmp_path / "mine.txt").write_text("Keep")
    assert "is not empty" in waggle("export", "notes", tmp_path).stderr
    assert "cannot be written" in waggle("export", "notes", tmp_path / "mine.txt/in").stderr
    assert "No app here" in waggle("export", "nothing", tmp_path / "new").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
    result = waggle("read", tmp_path / "missing.txt", "--json")
    assert (result.exit_code, "Give the file" in json.loads(result.stdout)["problems"][0]) == (2, True)


@pytest.mark.slow
def test_an_app_moves_between_two_servers(server, tmp_path):
    wait = step("wait", triggeredBy="NextHoney", match={"id": "${input.id}"}, from_="visitor")
    files = app_files(
        dances={
            "AddDance": dance(note("add", "${input.text}")),
            "DropDance": dance(store("drop", "remove", {"id": "${input.id}"}), input="DropHoney"),
            "AskDance": dance(wait, note("answer", "Answered"), input="AskHoney"),
        },
        honey={name: shape("id", id=TEXT) for name in ("DropHoney", "AskHoney")},
        files={"seed/notes.json": [{"id": "gone", "text": "Seed"}, {"text": "Kept seed"}]},
    )
    with Server(tmp_path).launch() as new:
        before = Tab(server, slug := server.publish(files))
        done = [before.do("GoHoney", text=text) for text in "zya"]
        assert [*done, before.do("DropHoney", id="gone"), before.do("AskHoney", id="q")] == [None] * 5
        subprocess.run(server.command("export", slug, tmp_path / "out"), cwd=ROOT, env=server.environment, check=True)
        after = Tab(new.ready(), new.publish(tmp_path / "out", "notes"), before.cookies)
        assert (after.feeds, after.texts()) == (before.feeds, ["Kept seed", *"zya"])
        assert after.user["id"] != before.user["id"]
        assert after.do("NextHoney", id="q") is None
        assert after.until(lambda: after.texts()[-1] == "Answered")
