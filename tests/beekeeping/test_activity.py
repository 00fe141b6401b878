import re

import pytest

from apps.accounts.models import User
from apps.hives.drain import drain
from apps.hives.inbox import post
from apps.hives.models import Hive, Record, Trace
from apps.projects.scope import in_projects
from apps.runtime.hive import Envelope
from apps.swarm.founding import import_app
from tests.apps import app_files, dance, note, step, store
from tests.gate.written import check_as_written
from tests.runtime.server import ANN
from tests.swarm.building import Page, client_of

pytestmark = pytest.mark.django_db


class Live:
    def __init__(self, **fields):
        wait = step("Wait for a reply", triggeredBy="NextHoney", from_="visitor") | {"id": "wait"}
        look = store("look", "get", {"id": "${event.id}"}, description="Find the note")
        ask = dance(note("keep", "${input.text}", description="Keep the question"), wait, look, **fields)
        files, self.client = app_files(dances={"AskDance": ask}), client_of("ann")
        owner = User.objects.get(username="ann")
        self.project = import_app(files=files, checks=check_as_written(files), slug="asks", by=owner).project
        self.url, self.sent = f"/beekeeping/projects/project/{self.project.id}/activity/", 0

    def send(self, honey, **payload):
        self.sent += 1
        with in_projects(self.project.id):
            hive = Hive.objects.get()
            post(hive, Envelope({"type": honey, "payload": payload}, ANN, "tab:ann:1", self.sent))
            drain(hive.project_id, hive.id)

    def page(self, url):
        return Page(self.client.get(url))

    @property
    def run_urls(self):
        return [link for link in self.page(self.url).links if "/activity/live/" in link]


def test_a_run_reads_as_one_timeline_across_its_waits_and_shows_nothing_that_was_typed():
    live = Live()
    live.send("GoHoney", text="A secret")
    assert "Waiting" in live.page(live.url).text
    live.send("NextHoney", id="absent")
    [url] = live.run_urls
    html = live.client.get(url).text
    order = ["It starts", "Keep the question", "It waits here", "arrives", "Find the note", "not there", "was undone"]
    assert re.search(".*".join(order), html, re.DOTALL)
    assert re.findall(r'<g class="(\w*)"', html) == ["done", "done", "failed"]
    assert "A secret" not in html
    assert live.client.post(url).status_code == 404
    with in_projects(live.project.id):
        assert "A secret" not in str(list(Trace.objects.values_list("segments")))


def test_a_run_logged_in_detail_replays_to_the_same_result_and_changes_nothing():
    live = Live(log="detail")
    live.send("GoHoney", text="Why?")
    live.send("NextHoney", id="absent")
    [url] = live.run_urls
    assert "text: “Why?”" in live.page(url).text
    assert "the same result" in live.client.post(url, follow=True).text
    with in_projects(live.project.id):
        assert Record.objects.count() == 1
        first = Trace.objects.order_by("id").first()
        first.segments[0]["replay"]["request"]["honey"]["payload"]["text"] = "How?"
        first.save()
    assert "another result" in live.client.post(url, follow=True).text


def test_a_dance_that_asks_for_no_log_leaves_no_run():
    live = Live(log="none")
    live.send("GoHoney", text="x")
    assert "Nothing to show" in live.page(live.url).text


def test_only_the_owner_can_read_a_run():
    live = Live()
    live.send("GoHoney", text="x")
    [url] = live.run_urls
    assert [client.get(url).status_code for client in (live.client, client_of("eve"))] == [200, 404]
