"""A live app in the test's own database, with no server: the test takes the worker's turns itself."""

from itertools import count

import pytest

from apps.accounts.models import User
from apps.gate.results import Check
from apps.hives import tasks
from apps.hives.commits import save_commit
from apps.hives.inbox import post
from apps.hives.models import Hive, Record, WaitingRun
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.releases.forecast import forecast
from apps.releases.history import history
from apps.releases.publishing import publish_release, undo_release
from apps.runtime.hive import Envelope
from apps.runtime.storage import Change, Commit, Row, to_tab
from apps.swarm.founding import import_app


class Live:
    def __init__(self):
        self.owner = User.objects.create(username="ann")
        self._sent = count(1)

    @property
    def project(self):
        return Project.objects.get(slug="notes")

    @property
    def hive(self):
        with in_projects(self.project.id):
            return Hive.objects.get(kind="live")

    @property
    def history(self):
        with in_projects(self.project.id):
            return history()

    def publish(self, files):
        """Returns what the owner was told first."""
        said = []
        import_app(
            files=files, checks=[Check("format", "app", True, "")], slug="notes", by=self.owner, tell=said.append
        )
        return " ".join(said)

    def undo(self):
        switch = self.history.behind[-1]
        said = forecast(switch.before, switch).sentences
        undo_release(project=self.project, by=self.owner, switch_id=switch.id)
        return " ".join(said)

    def redo(self):
        release = self.history.ahead[-1].after
        said = forecast(release).sentences
        publish_release(release=release, by=self.owner, approved_hash=release.content_hash, audience="visitor")
        return " ".join(said)

    def post(self, honey, by=None, **payload):
        """From the app itself, or from the tab of the person `by`."""
        sender = ({"id": by, "name": "", "role": "visitor"}, to_tab(by, "tab"), next(self._sent)) if by else (None,)
        with in_projects(self.project.id):
            post(self.hive, Envelope({"type": honey, "payload": payload}, *sender))

    def work(self):
        tasks.drain_hive(str(self.project.id), self.hive.id)

    def do(self, honey, **payload):
        self.post(honey, **payload)
        self.work()

    def put(self, name, **fields):
        self.do("GoHoney", id=name, **fields)

    def fill(self, records, collection="notes"):
        hive = self.hive
        changes = [Change(collection, None, Row(hive.counter + n, data)) for n, data in enumerate(records, 1)]
        with in_projects(hive.project_id):
            save_commit(hive, Commit(hive.counter + len(changes), changes, records_added=len(changes)))

    def records(self, collection="notes"):
        with in_projects(self.project.id):
            found = Record.objects.filter(collection=collection).order_by("added").values_list("data", flat=True)
            return {data.pop("id"): data for data in found}

    def waiting(self):
        with in_projects(self.project.id):
            states = [content["state"] for content in WaitingRun.objects.values_list("content", flat=True)]
        return sorted(state.get("schedule") or state["dance"] for state in states)


@pytest.fixture
def live(db):
    return Live()
