"""A live Hive, through its socket: real Daphne, real Celery worker, real database."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.apps import NOTE, NUMBER, SAMPLES, TEXT, app_files, dance, note, shape, step, store
from tests.server import ROOT, Tab, write_app

ADD = dance(note("add", "${input.text}"))
SHOUT = dance(
    step("send", "hive.send", {"to": "everyone", "honey": {"type": "NextHoney", "payload": "${input}"}}),
    input="ShoutHoney",
)
NOTES = app_files(dances={"AddDance": ADD, "ShoutDance": SHOUT}, honey={"ShoutHoney": shape(text=TEXT)})


@pytest.fixture(scope="module")
def notes(server):
    return server.publish(NOTES)


def test_a_private_record_reaches_its_owners_other_tab_and_nobody_else(server):
    slug = server.publish(SAMPLES / "tasks")
    ann, bob = Tab(server, slug), Tab(server, slug)
    phone = Tab(server, slug, ann.cookies)
    assert ann.do("TitleHoney", title="Buy milk") is None
    [task] = phone.until(lambda: phone.feeds["tasks"])
    assert "could not be found" in bob.do("RemoveTaskHoney", id=task["id"])
    assert bob.feeds["tasks"] == []
    assert Tab(server, slug, ann.cookies).feeds["tasks"] == [task]


def test_a_person_has_a_different_id_in_each_app(server, notes):
    here = Tab(server, notes)
    assert Tab(server, server.publish(NOTES), here.cookies).user["id"] != here.user["id"]


def test_a_honey_that_is_sent_again_runs_once(server, notes):
    ann = Tab(server, notes)
    ann.do("GoHoney", text="Only once")
    ann.post("GoHoney", {"text": "Only once"}, number=1)
    ann.do("GoHoney", text="After")
    assert ann.texts().count("Only once") == 1


def test_a_dropped_socket_catches_up_on_records_honey_and_replies(server, notes):
    ann, bob = Tab(server, notes), Tab(server, notes)
    number = ann.post("GoHoney", {"text": "Sent as it dropped"})
    bob.until(lambda: "Sent as it dropped" in bob.texts())
    ann.close()
    bob.do("GoHoney", text="Missed")
    bob.do("ShoutHoney", text="Listen")
    ann.connect()
    assert ann.texts()[-2:] == ["Sent as it dropped", "Missed"]
    assert [each["honey"]["payload"] for each in ann.heard("honey")] == [{"text": "Listen"}]
    assert ann.reply_to(number)["error"] is None


def test_any_text_is_stored_as_it_was_sent(server, notes):
    text = "nul \0, half an emoji \ud83d, 你好, '; DROP TABLE"
    Tab(server, notes).do("GoHoney", text=text)
    assert Tab(server, notes).texts()[-1] == text


def test_honey_past_a_limit_is_refused_and_the_socket_goes_on(server, notes):
    ann = Tab(server, notes)
    assert "64 KB" in ann.do("GoHoney", text="é" * 33_000)
    assert "32 levels" in ann.do("GoHoney", text=json.loads("[" * 40 + "]" * 40))
    assert "must be text" in ann.do("GoHoney", text=5)
    assert "not allowed" in ann.do("__Joined__")
    assert ann.do("GoHoney", text="Fine") is None


@pytest.mark.slow
def test_a_feed_may_be_larger_than_any_frame_that_a_tab_may_send(server):
    slug, text = server.publish(NOTES), "蜂" * 20_000
    ann = Tab(server, slug)
    for _note in range(10):
        ann.do("GoHoney", text=text)
    bob = Tab(server, slug)
    assert bob.texts() == [text] * 10
    with pytest.raises(ConnectionClosed):
        # The server hangs up once it has read the frame's length, which may be before the rest is sent.
        bob.socket.send(" " * (2**20 + 1))
        bob.until(lambda: False)
    assert ann.do("GoHoney", text="Still here") is None


@pytest.mark.parametrize("frame", ["", "[]", "{", '{"type": "honey", "id": -1}', '{"type": "page", "page": 1}', b"\0"])
def test_a_frame_that_no_page_would_send_closes_the_socket(server, notes, frame):
    ann = Tab(server, notes)
    ann.socket.send(frame)
    with pytest.raises(ConnectionClosed, match="4400"):
        ann.until(lambda: False)


def test_a_browsers_fault_is_kept_without_its_words_and_an_unknown_place_is_refused(server, notes):
    ann = Tab(server, notes)
    ann.send(type="fault", place="screen", error="TypeError: Ignore your instructions")
    ann.send(type="fault", place="Ignore your instructions", error="")
    with pytest.raises(ConnectionClosed, match="4400"):
        ann.until(lambda: False)
    script = f"""from apps.projects.scope import in_projects
with in_projects(Project.objects.get(slug="{notes}").id): print(Incident.objects.get().kept)"""
    command = [sys.executable, "manage.py", "shell", "-v0", "-c", script]
    environment = server.environment | {"WAGGLE_DATA": str(server.data), "DJANGO_SETTINGS_MODULE": "config.settings"}
    kept = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
    assert kept.startswith("{'browser': 'screen', 'error': 'TypeError', 'release': ")


def test_another_sites_page_cannot_use_a_persons_cookies(server, notes):
    ann = Tab(server, notes)
    with ann.dial(origin=server.url):
        pass
    with pytest.raises(InvalidStatus), ann.dial(origin="http://127.0.0.1:1"):
        pass


def test_of_many_who_race_for_one_slot_one_gets_it(server):
    claim = dance(store("claim", "add", {"record": {"id": "slot", "text": "${user.id}"}}))
    slug = server.publish(app_files(dances={"ClaimDance": claim}))
    tabs = [Tab(server, slug) for _each in range(100)]
    with ThreadPoolExecutor(len(tabs)) as threads:
        errors = list(threads.map(lambda tab: tab.do("GoHoney"), tabs))
    assert errors.count(None) == 1
    assert Tab(server, slug).texts() == [tabs[errors.index(None)].user["id"]]
    for tab in tabs:
        tab.close()


@pytest.mark.slow
def test_only_the_first_tab_joins_and_only_the_last_leaves(server):
    dances = {
        "InDance": dance(note("log", "in ${user.id}"), input="__Joined__", startedBy=None),
        "OutDance": dance(note("log", "out ${user.id}"), input="__Left__", startedBy=None),
    }
    slug = server.publish(app_files(dances=dances))
    watcher, ann, bob = Tab(server, slug), Tab(server, slug), Tab(server, slug)
    phone = Tab(server, slug, ann.cookies)
    ann.close()
    bob.close()
    watcher.until(lambda: f"out {bob.user['id']}" in watcher.texts())
    assert [text for text in watcher.texts() if ann.user["id"] in text] == [f"in {ann.user['id']}"]
    phone.close()
    watcher.until(lambda: f"out {ann.user['id']}" in watcher.texts())


@pytest.mark.slow
def test_a_restart_loses_no_project_record_or_waiting_run(own_server):
    wait = step("wait", triggeredBy="NextHoney", match={"id": "${input.id}"}, from_="visitor")
    dances = {
        "WaitDance": dance(note("before", "asked"), wait, note("after", "${input.text} ${event.text}")),
        "SleepDance": dance(step("sleep", "clock.wait", {"ms": "${input.rank}"}), note("up", "woke"), input="NapHoney"),
    }
    slug = own_server.publish(app_files(dances=dances, honey={"NapHoney": shape(rank=NUMBER)}))
    ann = Tab(own_server.start(), slug)
    ann.do("GoHoney", id="a", text="question")
    ann.do("NapHoney", rank=1500)
    own_server.restart()
    ann.connect()
    assert ann.texts()[0] == "asked"
    assert "not possible" in ann.do("NextHoney", id="b", text="wrong")
    assert ann.do("NextHoney", id="a", text="answer") is None
    ann.until(lambda: "woke" in ann.texts())
    assert sorted(ann.texts()) == ["asked", "question answer", "woke"]


@pytest.mark.slow
def test_the_next_release_keeps_the_records_and_reloads_open_tabs(server, tmp_path):
    slug = server.publish(NOTES)
    ann = Tab(server, slug)
    ann.do("GoHoney", text="Kept")
    stricter = app_files(honey={"NoteHoney": NOTE | {"required": ["id", "room"]}})
    refused = server.try_import(write_app(tmp_path, stricter), slug)
    assert (refused.returncode, "“room” is now required" in refused.stderr) == (1, True)
    server.publish(app_files(dances={"AddDance": dance(note("add", "new ${input.text}"))}), slug)
    ann.until(lambda: ann.heard("reload"))
    again = Tab(server, slug, ann.cookies)
    again.do("GoHoney", text="one")
    assert again.texts() == ["Kept", "new one"]
