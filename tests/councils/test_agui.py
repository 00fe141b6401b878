"""The stream, read with the protocol's own package."""

import json
import re

import jsonpatch
import pytest
from ag_ui.core import Event
from pydantic import TypeAdapter

from apps.accounts.models import User
from apps.api.resources import council_events
from apps.councils.runs import journal_of, start_run, stop_run, tell_run
from apps.councils.teams.acts import intervene, start_team
from apps.councils.teams.tools import call_tools
from apps.councils.turns import open_turns
from apps.deliberation.folders import shipped, shipped_names
from apps.projects.changes import create_project
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from tests.councils.teaming import DOCUMENT, answer, cast, report, verdicts

pytestmark = pytest.mark.django_db

EVENT = TypeAdapter(Event)
SPANS = {"TEXT_MESSAGE": "messageId", "TOOL_CALL": "toolCallId", "STEP": "stepName"}


@pytest.fixture
def ann(client):
    client.force_login(owner := User.objects.create(username="ann"))
    return owner


@pytest.fixture
def project(ann):
    return create_project(goal="A fair", by=ann, slug="fair")


@pytest.fixture
def follow(client, monkeypatch):
    followers = []
    monkeypatch.setattr(council_events, "event_stream", followers.append)

    def start(run, last=None, method="get"):
        followers.clear()
        getattr(client, method)(url_of(run), headers={"Last-Event-ID": str(last)} if last else {})
        return followers[0] if followers else None

    return start


def url_of(run):
    return f"/api/v1/projects/fair/councils/{run.id}/events/"


def drained(follower):
    text = follower.look()
    while follower.has_more and not follower.has_ended:
        text += follower.look()
    return [(int(number or 0), line) for number, line in re.findall(r"(?:id: (\d+)\n)?data: (.*)\n\n", text)]


def checked(messages):
    """The events and the state that they leave, if the package knows every field and the order is the protocol's."""
    for _id, line in messages:
        parsed = EVENT.validate_json(line)
        assert not parsed.model_extra
        assert json.loads(line).keys() <= parsed.model_dump(by_alias=True).keys()
    events, under_way, seen, state = [json.loads(line) for _id, line in messages], set(), set(), None
    assert [event["type"] for event in events if event["type"].startswith("RUN_")] == ["RUN_STARTED", "RUN_FINISHED"]
    assert (events[0]["type"], events[-1]["type"]) == ("RUN_STARTED", "RUN_FINISHED")
    assert events[0]["runId"] == events[-1]["runId"]
    for event in events:
        span, _, part = event["type"].rpartition("_")
        name = (span, event.get(SPANS.get(span)))
        if part == "SNAPSHOT":
            state = event["snapshot"]
        elif part == "DELTA":
            state = jsonpatch.apply_patch(state, event["delta"], in_place=True)
        elif part == "RESULT":
            assert name in seen - under_way
        elif span in SPANS and part in ("START", "STARTED"):
            assert name not in seen
            seen.add(name)
            under_way.add(name)
        elif span in SPANS:
            assert name in under_way and event.get("delta") != ""
            under_way -= {name} if part in ("END", "FINISHED") else set()
    assert not under_way
    numbers = [number for number, _line in messages]
    assert numbers == sorted(set(numbers))
    return events, state


def places(events):
    return [event["metadata"]["waggle"]["seq"] for event in events if "metadata" in event]


def delivering_team(project, ann):
    run = start_team(project=project, by=ann, brief="Plan a stall")
    answer(run, ann, caster=cast())
    calls = ['!tool CalculateBee {"sums": ["2 + 2"]}', '!tool web.search {"query": "tea"}']
    answer(run, ann, poster=report("!discovery @budget Red is cheap.\n\ndata: x"), budget=report(*calls))
    intervene(run=run, by=ann, action="pause")
    call_tools(run)
    intervene(run=run, by=ann, action="resume")
    while not run.ended:
        seat = open_turns(run).first().seat
        answer(run, ann, **{seat: {"editor": DOCUMENT, "checker": verdicts()}.get(seat, report())})
    return run


@pytest.mark.parametrize("name", shipped_names())
@pytest.mark.parametrize("filler", ["script", pytest.param("simulation", marks=pytest.mark.slow)])
def test_every_event_of_a_shipped_package_is_the_protocols(project, ann, follow, name, filler):
    run = start_run(project=project, by=ann, package=shipped(name), question="Which?", filler=filler)
    if not run.ended:
        stop_run(run=run, by=ann)
    events, state = checked(drained(follow(run)))
    said = [entry.text for entry in journal_of(run) if entry.kind in ("question", "turn")]
    assert [event["delta"] for event in events if event["type"] == "TEXT_MESSAGE_CONTENT"] == said
    assert places(events) == list(range(1, run.length + 1))
    assert (state["ending"], state["turns"]) == (run.ending, len(said) - 1)
    assert state["turns"] > 1


def test_a_teams_stream_has_its_tools_and_its_document_and_resumes_anywhere(project, ann, follow):
    run = delivering_team(project, ann)
    events, state = checked(whole := drained(follow(run)))
    assert places(events) == list(range(1, run.length + 1))
    assert [each["toolCallName"] for each in events if "toolCallName" in each] == ["CalculateBee", "web.search"]
    assert any('"value": 4' in each["content"] for each in events if each["type"] == "TOOL_CALL_RESULT")
    assert events[-1]["result"]["document"] == DOCUMENT.strip()
    assert [seat["progress"] for seat in state["desks"][1]["seats"]] == [100, 100]
    for at in [*range(0, len(whole) - 1, 5), len(whole) - 2]:
        assert drained(follow(run, whole[at][0])) == whole[at + 1 :]
    assert drained(follow(run, method="post")) == whole
    assert follow(run, whole[-1][0]) is None


def test_the_check_of_the_order_can_fail(project, ann, follow):
    run = start_run(project=project, by=ann, package=shipped("review-board"), question="Which?", filler="script")
    whole = drained(follow(run))
    for kind in ("RUN_STARTED", "TEXT_MESSAGE_START", "TEXT_MESSAGE_END", "STEP_FINISHED"):
        with pytest.raises(AssertionError):
            checked([each for each in whole if f'"{kind}"' not in each[1]])


def test_a_reader_hears_each_entry_once_until_they_may_no_longer(project, ann, client, follow, monkeypatch):
    monkeypatch.setattr(council_events, "BATCH", 1)
    run = start_run(project=project, by=ann, package=shipped("review-board"), question="Which?")
    owners, bob = follow(run), User.objects.create(username="bob")
    with in_projects(project.id):
        place = Membership.objects.create(project=project, user=bob, role="observer")
    heard = drained(owners)
    tell_run(run=run, by=ann, text="Be brief.")
    stop_run(run=run, by=ann)
    events, _state = checked(heard + drained(owners))
    assert events[-1]["outcome"] == {"type": "cancelled"} and owners.has_ended

    client.force_login(bob)
    bobs = follow(run)
    assert "RUN_STARTED" in bobs.look()
    with in_projects(project.id):
        place.delete()
    [(_id, line)] = drained(bobs)
    assert EVENT.validate_json(line).code == "gone" and bobs.has_ended


def test_an_id_that_the_run_never_gave_is_refused(project, ann, client):
    run = start_run(project=project, by=ann, package=shipped("review-board"), question="Which?")
    for last in ("x", "-1", "99999"):
        assert client.get(url_of(run), headers={"Last-Event-ID": last}).status_code == 400
