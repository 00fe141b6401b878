"""Live apps, and browsers that use them as a socket would. Nothing runs but what a test asks for."""

import io
import json
import zipfile
from itertools import count

from django.contrib.auth import get_user
from django.test import Client, RequestFactory

from apps.accounts.models import User
from apps.gate.results import Check
from apps.hives import tasks
from apps.hives.access import access_app, still_welcome, visitor_from
from apps.hives.inbox import post
from apps.hives.models import Notification
from apps.hives.storage import DatabaseStorage
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.runtime.access import resolve
from apps.runtime.hive import Envelope
from apps.runtime.query import Query
from apps.runtime.storage import to_person, to_tab
from apps.swarm.founding import import_app
from tests.apps import NOTE, NUMBER, TEXT, TEXTS, app_files, dance, shape, step, store
from tests.records.shop import downloaded
from tests.releases.live import Live

PASSWORD = "a long way from guessable"
OWN = [{"own": "owner"}, {"own": "people"}]
MINE = {"id": "${input.id?}", "text": "${input.text}", "owner": "${user.id}"}
_sent = count(1)


def files(read=OWN, change=OWN, **fields):
    more = {"likes": TEXTS | {"uniqueItems": True}, "scores": {"type": "object", "additionalProperties": NUMBER}}
    return app_files(
        access={"read": read, "change": change},
        honey={"NoteHoney": shape("id", **NOTE["properties"] | more | fields)}
        | {name: shape(id=TEXT, text=TEXT) for name in ("NapHoney", "AskHoney", "AnswerHoney", "EditHoney")},
        dances={
            "AddDance": dance(
                store("add", "add", {"record": MINE}), step("tell", "notify", {"to": "${user.id}", "message": "Added"})
            ),
            "EditDance": dance(
                store("edit", "update", {"id": "${input.id}", "set": {"text": "${input.text}"}}), input="EditHoney"
            ),
            "NapDance": dance(
                step("nap", "clock.wait", {"ms": 600_000}),
                store("add", "add", {"record": MINE}),
                input="NapHoney",
                instanceId="nap-${user.id}",
            ),
            "AskDance": dance(
                step("hear", triggeredBy="AnswerHoney", match={"id": "${user.id}"}, from_="starter"),
                store("add", "add", {"record": MINE}),
                input="AskHoney",
            ),
        },
    )


class App(Live):
    def __init__(self, slug="notes", owner="olga", **options):
        self.owner, self.slug = User.objects.get_or_create(username=owner)[0], slug
        self.publish(files(**options))

    @property
    def project(self):
        return Project.objects.get(slug=self.slug)

    def publish(self, files):
        import_app(files=files, checks=[Check("format", "app", True, "")], slug=self.slug, by=self.owner)

    def work(self):
        for _turn in range(2):
            tasks.drain_hive(str(self.project.id), self.hive.id)

    def runs(self):
        with in_projects(self.project.id):
            return DatabaseStorage(self.hive).runs()

    def told(self, user_id):
        with in_projects(self.project.id):
            return [each.body["message"] for each in Notification.objects.filter(to=to_person(user_id)).order_by("id")]


class Browser(Client):
    def sign_in(self, name="ann"):
        if not User.objects.filter(username=name, password__startswith="md5").exists():
            person = User.objects.get_or_create(username=name)[0]
            person.set_password(PASSWORD)
            person.save()
        assert self.post("/accounts/login/", {"login": name, "password": PASSWORD}).status_code == 302
        assert self.person.username == name
        return self

    def sign_out(self):
        self.post("/accounts/logout/")
        assert self.person.is_anonymous

    def confirm(self, **more):
        return self.post("/accounts/reauthenticate/", {"password": PASSWORD, **more})

    @property
    def person(self):
        request = RequestFactory().get("/")
        request.session = self.session
        return get_user(request)

    def user_in(self, app):
        """Opens the page, and then its socket."""
        shown = self.get(f"/a/{app.slug}/").context["setup"]["user"]
        visitor = visitor_from({name: each.value for name, each in self.cookies.items()})
        assert access_app(self.person, visitor, app.slug, "live").user == shown
        return shown

    def id_in(self, app):
        return self.user_in(app)["id"]

    def socket_to(self, app):
        """Returns a function that says whether it would still be left open."""
        seat = self.user_in(app), self.session.session_key if self.person.is_authenticated else None

        def is_open():
            with in_projects(app.project.id):
                return still_welcome(app.hive, [seat])[0]

        return is_open

    def send(self, app, honey="GoHoney", user=None, **payload):
        user = user or self.user_in(app)
        with in_projects(app.project.id):
            post(app.hive, Envelope({"type": honey, "payload": payload}, user, to_tab(user["id"], "t"), next(_sent)))

    def do(self, app, honey="GoHoney", **payload):
        self.send(app, honey, **payload)
        app.work()

    def texts(self, app):
        """As a feed finds them: through the rules and the index."""
        user, storage = self.user_in(app), DatabaseStorage(app.hive)
        with in_projects(app.project.id):
            return [row.data["text"] for row in Query("notes").run(storage, resolve(OWN, user, storage))]

    def export(self):
        self.confirm()
        with zipfile.ZipFile(io.BytesIO(downloaded(self.post("/accounts/data/export/")))) as archive:
            texts = {path: archive.read(path).decode() for path in archive.namelist()}
        return {path: json.loads(text) if path.endswith(".json") else text for path, text in texts.items()}

    def delete_account(self):
        self.confirm()
        return self.post("/accounts/data/delete/", {"username": self.person.username})
