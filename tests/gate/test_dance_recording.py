import json

import pytest

from apps.formats.app import App
from apps.formats.checks import scenario_problems
from apps.gate.dances import check_dances, record_scenarios
from apps.gate.scenarios import check_scenario
from tests.apps import END, NUMBER, TEXT, dance, note, sample, shape, step, store
from tests.gate.dancing import PRESS, notes_app, produce


def scenarios(files, name):
    return json.loads(record_scenarios(produce(files))[f"dances/{name}.test.dance.json"])["scenarios"]


@pytest.mark.parametrize("name", ["bookings", "game", "orders"])
def test_every_dance_of_a_sample_gets_scenarios_that_pass_from_the_folder(name):
    files = sample(name)
    recorded = record_scenarios(produce(files))
    app = App.parse(files | recorded)
    assert sorted(recorded) == sorted(f"dances/{each}.test.dance.json" for each in app.dances)
    assert [*app.problems, *scenario_problems(app)] == []
    checks = [check_scenario(app, each, scenario) for each in app.dances for scenario in app.scenarios_of(each)]
    assert [check.message for check in checks if not check.passed] == []


def test_each_distinct_path_is_recorded_once_with_what_its_steps_gave():
    files = sample("tasks")
    refused, added = scenarios(files, "AddTaskDance")
    assert refused["description"] == json.loads(files["examples/blank.json"])["title"]
    assert refused["expectedTrace"] == {"stepIds": ["clean"], "status": "failed", "error": "empty"}
    assert added["expectedTrace"] == {"stepIds": ["clean", "save"], "status": "done"}
    title = added["inputSequence"][0]["payload"]["title"].strip()
    assert added["mockBeeResponses"]["save"]["onSuccess"]["resultHoney"]["payload"]["record"]["title"] == title


def test_a_recorded_scenario_fails_once_the_dance_goes_another_way():
    files = notes_app(dance(note("first", "Hello"), note("second", "Again")))
    (scenario,) = scenarios(files, "GoDance")
    assert not check_scenario(App.parse(notes_app(dance(note("first", "Hello")))), "GoDance", scenario).passed


def test_recording_keeps_written_scenarios_and_adds_nothing_the_second_time():
    files = sample("orders")
    path = "dances/OrderDance.test.dance.json"
    once, written = record_scenarios(produce(files)), json.loads(files[path])["scenarios"]
    assert json.loads(once[path])["scenarios"][: len(written)] == written
    assert record_scenarios(produce(files | once)) == once


@pytest.mark.parametrize("side", ["server", "browser"])
def test_later_honey_and_timers_are_recorded_with_their_delays(side):
    waits = dance(
        step("hear", "clock.wait", {"ms": 50}, triggeredBy="NextHoney", from_="visitor"), step("end"), runsOn=side
    )
    steps = [PRESS, {"wait": 700}, {"who": "Ann", "press": "Next"}, {"wait": 60}]
    (scenario,) = scenarios(notes_app(waits, steps), "GoDance")
    assert scenario["inputSequence"][1:] == [
        {"type": "NextHoney", "payload": {"id": "a", "room": "red"}, "delayMs": 700},
        {"delayMs": 50},
    ]
    assert scenario["expectedTrace"] == {"stepIds": ["hear", "end"], "status": "done"}


@pytest.mark.parametrize(
    ("side", "reads", "value"),
    [("server", "user.role", "visitor"), ("server", "now", "1924992000000"), ("browser", "page.rank", "2")],
)
def test_a_path_that_depends_on_its_setting_is_given_it(side, reads, value):
    branch = step("pick", onSuccess={"on": f"${{{reads}}}", "cases": {value: "taken"}})
    steps = [{"who": "Ann", "press": "Two"}, PRESS]
    page = (shape(rank=NUMBER), {"rank": 1})
    files = notes_app(dance(branch, step("taken"), runsOn=side), steps, page=page, now="2031-01-01T00:00Z")
    (scenario,) = scenarios(files, "GoDance")
    assert scenario["expectedTrace"]["stepIds"] == ["pick", "taken"]
    assert not check_scenario(App.parse(files), "GoDance", scenario | {"given": {}}).passed


def test_steps_of_the_same_id_in_two_dances_get_their_own_mocks():
    child = dance(store("keep", "find", {}), input="ItemHoney", startedBy=None)
    parent = dance(note("keep", "Hello"), step("call", "ChildDance", {}))
    files = notes_app(parent, dances={"ChildDance": child}, honey={"ItemHoney": shape(id=TEXT)})
    assert list(scenarios(files, "GoDance")[0]["mockBeeResponses"]) == ["GoDance.keep", "ChildDance.keep"]
    assert list(scenarios(files, "ChildDance")[0]["mockBeeResponses"]) == ["ChildDance.keep"]


def test_a_run_that_no_scenario_can_hold_is_left_out_and_counted():
    ticks = dance(step("tick", "clock.wait", {"ms": 1}, onSuccess="tick"), timeout=250)
    checks = check_dances(produce(notes_app(ticks, [PRESS, {"wait": 300}])))
    assert [check.facts for check in checks if check.kind == "scenario"] == [{"recorded": 0, "left_out": 1}]


def test_a_failing_example_records_nothing():
    files = notes_app(dance(note("keep", "Hello", onSuccess=END)), [PRESS, {"who": "Ann", "sees": "Goodbye"}])
    assert record_scenarios(produce(files, passing=False)) == {}
