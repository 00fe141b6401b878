from itertools import count

import pytest

from apps.formats.app import App
from apps.gate.dances import check_dances, invariants
from apps.gate.dances.rules import Rules
from apps.gate.dances.trials import Outcome
from apps.runtime.storage import Change, Commit, Row, Run
from tests.apps import END, TEXT, bee, dance, note, shape, step, store
from tests.gate.dancing import PRESS, notes_app, produce, verdict

NEEDS_TEXT = {"GoHoney": shape("text", "room", text=TEXT, room=TEXT)}
FUSSY = bee("FussyBee", 'if (payload.text.length > 6) throw new Error("Long"); return payload;')


def test_a_crash_is_found_and_made_small():
    files = notes_app(dance(step("read", "FussyBee")), honey=NEEDS_TEXT, files=FUSSY)
    check = verdict(files, "invariants")
    assert not check.passed
    assert check.message.startswith("GoDance, step “read”: It crashes")
    assert check.findings == ["“An action” goes wrong when it is given text: “aaaaaaa”, room: “”."]


def test_a_refusal_does_not_excuse_a_crash():
    files = notes_app(dance(step("read", "FussyBee", refuse="No")), honey=NEEDS_TEXT, files=FUSSY)
    assert not verdict(files, "invariants").passed


@pytest.mark.parametrize(
    "go",
    [
        dance(note("keep", "${input.text}")),
        dance(step("pause", "clock.wait", {"ms": 5000}), note("keep", "${input.text}")),
        dance(step("say", "page.notice", {"message": "${input.text}"}), runsOn="browser"),
        dance(step("idle"), instanceId="${input.text}"),
    ],
    ids=["at once", "after a timer", "in a browser", "in the instance id"],
)
def test_an_optional_field_that_a_dance_relies_on_is_a_fault(go):
    check = verdict(notes_app(go), "invariants")
    assert not check.passed
    assert "${input.text} has no value" in check.message
    assert '"payload": {}' in check.message


def test_a_fault_in_a_child_is_laid_at_the_child():
    child = dance(note("keep", "${input.text}"), input="NextHoney", startedBy=None)
    files = notes_app(dance(step("call", "ChildDance", "${input}")), dances={"ChildDance": child})
    checks = [check for check in check_dances(produce(files)) if check.kind == "invariants"]
    assert {check.target: check.passed for check in checks} == {"ChildDance": False, "GoDance": True}


def test_a_fault_that_needs_the_id_of_a_real_record_is_found():
    read = store("read", "get", {"id": "${input.id}"}, refuse="Gone")
    other = dance(read, note("copy", "${steps.read.record.owner}"), input="NextHoney")
    files = notes_app(
        dance(note("keep", "Hello")), dances={"CopyDance": other}, honey={"NextHoney": shape("id", id=TEXT)}
    )
    assert "${steps.read.record.owner} has no value" in verdict(files, "invariants", "CopyDance").message


@pytest.mark.parametrize(
    "limit", [{"maxLength": 6}, {"minLength": 2}, {"minLength": 1}, {"pattern": "^[A-Z]"}, {"enum": ["Hello"]}]
)
def test_refusing_a_value_past_a_stated_limit_is_no_fault(limit):
    honey = NEEDS_TEXT | {"NoteHoney": shape("id", id=TEXT, text=TEXT | limit)}
    check = verdict(notes_app(dance(note("keep", "${input.text}")), honey=honey), "invariants")
    assert (check.passed, check.facts) == (True, {"dance_inputs": 25})


def test_a_missing_value_that_the_dance_refuses_in_its_own_words_is_no_fault():
    assert verdict(notes_app(dance(note("keep", "${input.text}", refuse="Write something"))), "invariants").passed


def test_a_dance_that_no_browser_can_start_gets_only_what_other_dances_send_it():
    send = step("pass", "hive.send", {"to": "here", "honey": {"type": "NextHoney", "payload": {"text": "Hello"}}})
    inner = dance(note("keep", "${input.text}"), input="NextHoney", startedBy=None)
    check = verdict(notes_app(dance(send), dances={"InnerDance": inner}), "invariants", "InnerDance")
    assert (check.passed, check.facts) == (True, {"dance_inputs": 25})


@pytest.mark.parametrize(
    ("again", "said"),
    [
        (step("again", "hive.send", {"to": "here", "honey": {"type": "GoHoney", "payload": "${input}"}}), "to rest"),
        (step("again", "clock.wait", {"ms": 0}, onSuccess="again"), "without any time passing"),
    ],
)
def test_a_loop_that_only_an_odd_input_enters_is_found(again, said):
    pick = step("pick", onSuccess={"on": "${input.text}", "cases": {"Hello": "end"}, "otherwise": "again"})
    files = notes_app(dance(pick, step("end", onSuccess=END), again), honey=NEEDS_TEXT)
    (check,) = invariants.Invariants(invariants.Rehearsal(produce(files))).checks()
    assert not check.passed
    assert said in check.message


def test_a_result_that_varies_is_caught(monkeypatch):
    real, calls = invariants.run, count()

    def unsteady(rehearsal, trial):
        outcome = real(rehearsal, trial)
        outcome.effects.append(next(calls))
        return outcome

    monkeypatch.setattr(invariants, "run", unsteady)
    assert "two different results" in verdict(notes_app(dance(note("keep", "Hello"))), "invariants").message


def trace(*steps, status="done"):
    entries = [{"dance": "GoDance", "depth": 0, "step": each.rstrip("!")} for each in steps]
    entries = [entry | ({"code": "no"} if "!" in each else {}) for entry, each in zip(entries, steps, strict=True)]
    return {"dance": "GoDance", "op": "start", "status": status, "steps": entries}


WRITE = [Change("notes", None, Row(1, {"id": "a"}))]
STUCK = {1: Run(1, {"dance": "GoDance", "waits": []}, None, frozenset())}


@pytest.mark.parametrize(
    ("commit", "said"),
    [
        (Commit(1, WRITE, traces=[trace("a", "b")]), None),
        (Commit(1, traces=[trace("a!", "c")]), None),
        (Commit(1, traces=[trace("a", "c")]), "not one of its targets"),
        (Commit(1, traces=[trace("a")]), "not one of its targets"),
        (Commit(1, traces=[trace("a!", "b")]), "not one of its targets"),
        (Commit(1, WRITE, traces=[trace("a", "b!", status="failed")]), "left something changed"),
        (Commit(1, runs=STUCK), "neither ends nor waits"),
    ],
)
def test_the_rules_hold_the_kernel_to_what_a_dance_declares(commit, said):
    app = App.parse(notes_app(dance(step("a", onFail="c"), step("b", onSuccess=END), step("c")), [PRESS]))
    rules = [breach.rule for breach in Rules(app).breaches(Outcome(commit.traces, [commit]))]
    assert [said in rule for rule in rules] == [True] * bool(said)
