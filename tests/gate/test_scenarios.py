import json

import pytest

from tests.apps import END, TEXT, TEXTS, app_files, bee, dance, shape, step
from tests.gate.written import check_as_written
from tests.outside import outside


def gives(honey, **payload):
    return {"onSuccess": {"resultHoney": {"type": honey, "payload": payload}}}


def throws(honey="ErrorHoney", **payload):
    return {"onFail": {"errorHoney": {"type": honey, "payload": payload or {"code": "down", "message": "Down"}}}}


def failures(files):
    checks = check_as_written(files)
    assert any(check.kind == "scenario" for check in checks), checks
    return [check.message for check in checks if not check.passed]


SPAWN = {
    "source": "$.added",
    "instanceIdTemplate": "item-${item}",
    "inputTemplate": {"type": "ItemHoney", "payload": {"id": "${item}"}},
    "wait": False,
}
LIST = dance(
    step("compare", "diff", retry={"maxRetries": 1}),
    step("spawn", "ItemDance", multiplicity=SPAWN),
    step("hold", triggeredBy="NextHoney", timeout=500, onSuccess=END),
    step("tidy", triggeredBy="__Terminate__"),
    bees=[{"name": "DiffBee", "alias": "diff"}],
    output="NextHoney",
)
GO, NEXT = {"type": "GoHoney", "payload": {}}, {"type": "NextHoney", "payload": {"text": "end"}}
A = {"danceName": "ItemDance", "instanceId": "item-A", "input": {"type": "ItemHoney", "payload": {"id": "A"}}}
ADDS = gives("DiffHoney", added=["A", "B"])
FINISHED = {
    "stepIds": ["compare", "spawn", "hold"],
    "subDanceInstanceCreations": [A, {"instanceId": "item-B"}],
    "subDanceInstanceTerminations": [{"instanceId": "item-A"}, {"instanceId": "item-B"}],
    "outputHoney": NEXT,
    "status": "done",
}


def lists(side, expected, inputs=(GO, NEXT), diff=ADDS):
    scenario = {"description": "One", "inputSequence": inputs, "mockBeeResponses": {"diff": diff}}
    item = dance(step("stay", triggeredBy="EmptyHoney"), input="ItemHoney", runsOn=side)
    return app_files(
        dances={"ListDance": LIST | {"runsOn": side}, "ItemDance": item},
        honey={"DiffHoney": shape(added=TEXTS), "ItemHoney": shape(id=TEXT)},
        files=bee("DiffBee", "return {};", gives="DiffHoney")
        | {"dances/ListDance.test.dance.json": {"scenarios": [scenario | {"expectedTrace": expected}]}},
    )


@pytest.mark.parametrize("side", ["server", "browser"])
@pytest.mark.parametrize(
    "case",
    [
        {"expected": FINISHED},
        {"expected": {"error": "down", "stepIds": ["compare", "compare"]}, "diff": throws()},
        {"expected": {"stepIds": ["compare", "compare", "spawn", "hold"]}, "diff": [throws(), ADDS]},
        {"expected": {"error": "invalid"}, "diff": gives("DiffHoney", added=1)},
        {"expected": {"error": "timeout"}, "inputs": [GO, NEXT | {"delayMs": 500}]},
        {
            "expected": {"status": "terminated", "stepIds": ["compare", "spawn", "hold", "tidy"]},
            "inputs": [GO, {"type": "__Terminate__"}],
        },
    ],
    ids=["finishes", "mock fails", "mocks in turn", "mock misfits", "delay", "terminated"],
)
def test_a_true_scenario_passes(side, case):
    assert failures(lists(side, **case)) == []


@pytest.mark.parametrize("side", ["server", "browser"])
@pytest.mark.parametrize(
    ("key", "wrong"),
    [
        ("stepIds", ["compare", "hold", "spawn"]),
        ("stepIds", ["compare", "spawn"]),
        ("subDanceInstanceCreations", [A]),
        ("subDanceInstanceCreations", [A, A | {"instanceId": "item-B"}]),
        ("subDanceInstanceTerminations", []),
        ("outputHoney", NEXT | {"payload": {}}),
        ("status", "waiting"),
        ("error", "down"),
    ],
)
def test_a_wrong_expectation_fails(side, key, wrong):
    (message,) = failures(lists(side, FINISHED | {key: wrong}))
    assert f"It expects {key} " in message


def paths(real):
    """A scenario in which every step succeeds, and one for each step on that path, in which it alone fails."""
    steps = {each["id"]: each for each in real["steps"]}

    def scenario(broken):
        route, answers, here = [], {}, real["steps"][0]
        while here:
            route.append(here["id"])
            failing = here["id"] == broken
            error = steps.get(here.get("onFail"), {}).get("input", "ErrorHoney")
            answer = throws(error) if failing else gives(here.get("output", "EmptyHoney"))
            answers.setdefault(here["alias"], []).append(answer)
            here = steps.get(here.get("onFail" if failing else "onSuccess"))
        return {
            "description": f"{broken or 'Nothing'} fails",
            "inputSequence": [{"type": real["input"], "payload": {}}] if "input" in real else [],
            "mockBeeResponses": answers,
            "expectedTrace": {"stepIds": route, "status": "failed" if failing else "done"},
        }

    smooth = scenario(None)
    return [smooth, *map(scenario, smooth["expectedTrace"]["stepIds"])]


def test_the_swarm_paradigms_own_dances_run_unchanged_on_every_path():
    sources = sorted(outside("swarm-paradigm").glob("*.dance.json"))
    assert len(sources) == 9
    for source in sources:
        text = source.read_text(encoding="utf-8")
        real = json.loads(text)
        scenarios = paths(real)
        suite = json.dumps({"forDance": real["name"], "scenarios": scenarios})
        checks = check_as_written({f"dances/{source.name}": text, f"dances/{real['name']}.test.dance.json": suite})
        assert [check.message for check in checks if not check.passed] == []
        assert sum(check.kind == "scenario" for check in checks) == len(scenarios) > 1
