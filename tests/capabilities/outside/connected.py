"""A published app with one service and one webhook, whose worker moves only when the test says."""

import json
from functools import cache

from apps.accounts.models import User
from apps.hives import errands
from apps.hives.models import Hive
from apps.outside.connections import standings
from apps.swarm.founding import import_app
from tests.apps import NUMBER, TEXT, app_files, dance, note, shape, step
from tests.gate.written import check_as_written
from tests.hives.driven import Driven
from tests.swarm.building import Page, client_of

KEY, SECRET = "sk_test/51+Zq8xW3", "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
_CALLS = {
    "Go": {"path": "/things/${input.id}", "query": {"q": "${input.text?}"}, "reply": "ReplyHoney"},
    "Form": {"path": "/orders", "form": {"items": [{"name": "${input.text}"}]}, "returnTo": ["back"]},
    "Json": {"path": "/orders", "json": {"name": "${input.text}"}, "headers": {"X-Key": "mine"}, "reply": "ReplyHoney"},
    "Text": {"path": "/plain", "reply": "PlainHoney"},
}
_KEPT = {"Form": "done", "Text": "${steps.ask}"}


def files_of(host="api.test", secret="bearer", signer="stripe"):
    dances = {
        f"{name}Dance": dance(
            step("ask", "http.fetch", {"service": "api"} | given, onFail="failed"),
            note("keep", _KEPT.get(name, "${steps.ask.text}"), onSuccess="end"),
            note("failed", "failed: ${error.code}"),
            step("end"),
            input=f"{name}Honey",
        )
        for name, given in _CALLS.items()
    }
    dances["HeardDance"] = dance(note("keep", "${input.text}"), input="NewsHoney", startedBy=None)
    honey = {f"{name}Honey": shape(id=TEXT, text=TEXT) for name in _CALLS}
    honey |= {
        "ReplyHoney": shape("text", text=TEXT, n=NUMBER),
        "PlainHoney": TEXT,
        "NewsHoney": shape("text", text=TEXT),
    }
    steps = [{"service": "api", "failsWith": 503}]
    steps += [{"service": "api", "path": "/things", "replies": {"text": text}} for text in ("One", "Two")]
    files = app_files(dances=dances, honey=honey, steps=[*steps, {"who": "Ann", "doesNotSee": "Nothing"}])
    plan = {
        "permissions": ["http", "webhooks"],
        "services": {"api": {"description": "To ask.", "host": host} | ({"secret": secret} if secret else {})},
        "webhooks": {"news": {"description": "To hear.", "signedBy": signer}},
    }
    return edited(edited(files, "plan.json", **plan), "app.json", webhooks={"news": "NewsHoney"})


def edited(files, path, **fields):
    return files | {path: json.dumps(json.loads(files[path]) | fields)}


@cache
def _checks():
    return check_as_written(files_of())


class Connected(Driven):
    def __init__(self, files, slug="notes"):
        self.client, self.sent, self.slug, self.kind = client_of("ann"), 0, slug, Hive.Kind.LIVE
        self.owner = User.objects.get(username="ann")
        self.publish(files)
        self.url = f"/beekeeping/projects/project/{self.project.id}/outside/"

    def publish(self, files):
        self.release = import_app(files=files, checks=_checks(), slug=self.slug, by=self.owner)
        self.project = self.release.project

    @property
    def hive(self):
        with self.scope():
            return Hive.objects.get(kind=self.kind)

    def standing(self, kind="service"):
        with self.scope():
            return next(each for each in standings(self.project) if each.kind == kind)

    def enter(self, key, kind="service"):
        return self.client.post(self.url, {"connection": self.standing(kind).id, "key": key})

    @property
    def shown(self):
        return Page(self.client.get(self.url)).text

    def run_errands(self):
        with self.scope():
            while errands.run_next(self.hive.id):
                pass
        self.drain(2)

    def ask(self, name="Go", **payload):
        """The note that it leaves, or None if its step still waits."""
        before = len(self.texts)
        self.post(f"{name}Honey", **{"id": "1", "text": "x"} | payload)
        self.drain(2)
        self.run_errands()
        return next(iter(self.texts[before:]), None)
