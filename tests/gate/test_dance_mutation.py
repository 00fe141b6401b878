import json

import pytest

from apps.gate.dances import check_dances, judging, mutation, record_scenarios, rehearsal
from tests.apps import END, dance, note, sample, step, store
from tests.gate.dancing import ELSEWHERE, PRESS, SEES, notes_app, produce, verdict

KEEP = store("keep", "add", {"record": {"text": "${input.text?}", "room": "${input.room?}", "owner": "${user.id}"}})
NEXT = {"who": "Ann", "press": "Next"}


def gap(change):
    return f"No example would notice if, during “An action”, {change}."


@pytest.mark.parametrize("name", ["tasks", "orders"])
def test_a_sample_passes_in_full_and_its_worlds_are_left_alone(name):
    production = produce(sample(name))
    before = [repr(vars(each.world.storage)) for each in production.examples.values()]
    checks = check_dances(production)
    assert [check.message for check in checks if not check.passed or "sample" in "".join(check.gaps)] == []
    assert [check.target for check in checks if check.kind == "mutation"] == [*production.app.dances, "app.json"]
    assert all(len(check.gaps) <= 3 for check in checks)
    assert [repr(vars(each.world.storage)) for each in production.examples.values()] == before


def test_a_dance_passes_only_if_an_example_would_miss_its_effect():
    seen, unseen = (verdict(notes_app(dance(KEEP), steps), "mutation") for steps in ([PRESS, SEES], [PRESS]))
    assert (seen.passed, seen.gaps) == (True, [])
    assert seen.facts == {"dance_mutants": 1, "dance_noticed": 1, "dance_same": 1}
    assert unseen.message.startswith("No example would miss what GoDance does.")
    assert (unseen.passed, unseen.gaps) == (False, [gap("the step “keep” were skipped")])


def test_a_dance_that_is_only_ever_refused_fails():
    go = dance(store("drop", "remove", {"id": "none"}, refuse="Gone"))
    check = verdict(notes_app(go, [PRESS, {"who": "Ann", "sees": "Gone"}]), "mutation")
    assert (check.passed, check.gaps) == (False, ["No example shows what comes of “An action”."])


def test_a_dance_that_nothing_reaches_fails():
    check = verdict(notes_app(dance(KEEP), [NEXT]), "mutation")
    assert (check.passed, check.gaps) == (False, ["No example tries “An action”."])


def test_a_dance_set_off_by_opening_the_page_is_only_reported():
    check = verdict(notes_app(dance(note("keep", "Hello"), input="__Joined__", startedBy=None)), "mutation")
    assert (check.passed, check.gaps) == (True, [gap("the step “keep” were skipped")])


def test_a_dance_fails_when_under_a_third_of_its_mutants_are_noticed():
    def unseen_after(count):
        others = [note(f"more-{number}", "Other") for number in range(count)]
        return verdict(notes_app(dance(KEEP, *others), [PRESS, SEES]), "mutation")

    assert unseen_after(1).passed
    assert unseen_after(2).message.startswith("The examples miss too many mistakes in GoDance.")


def test_a_written_scenario_counts_and_a_recorded_one_does_not():
    files = notes_app(dance(KEEP))
    recorded = record_scenarios(produce(files))
    assert not verdict(files | recorded, "mutation").passed
    written = {
        "description": "It keeps",
        "inputSequence": [{"type": "GoHoney"}],
        "expectedTrace": {"stepIds": ["keep"]},
    }
    assert verdict(files | dict.fromkeys(recorded, json.dumps({"scenarios": [written]})), "mutation").passed


def test_a_dropped_condition_is_a_gap_until_an_example_shows_what_it_spares():
    clear = dance(store("clear", "remove", {"where": {"room": "${input.room?}"}}), input="NextHoney")
    steps = [PRESS, ELSEWHERE, NEXT, {"who": "Ann", "doesNotSee": "Hello"}]
    weak, strong = (
        verdict(notes_app(dance(KEEP), each, dances={"ClearDance": clear}), "mutation", "ClearDance")
        for each in (steps, [*steps, {"who": "Ann", "sees": "Other"}])
    )
    assert (weak.gaps, strong.gaps) == ([gap("the step “clear” paid no attention to “room”")], [])


def test_a_survivor_that_only_random_input_tells_apart_counts():
    hear = step("hear", triggeredBy="NextHoney", match={"room": "${input.room?}"}, from_="starter")
    go = dance(hear, KEEP, startedBy="signedIn")
    check = verdict(notes_app(go, [PRESS, NEXT, SEES], people={"Ann": "signedIn"}), "mutation")
    assert check.gaps[0] == gap(
        "anyone at all could do it, or if the step “hear” paid no attention to “room”, "
        "or if anyone at all could do the step “hear”"
    )


def test_wrong_targets_are_named_by_their_steps():
    pick = step("pick", onSuccess={"on": "${input.room?}", "cases": {"red": "keep"}, "otherwise": "refuse"})
    go = dance(pick, KEEP | {"onSuccess": END}, step("refuse", "dance.fail", {"code": "no", "message": "No"}))
    check = verdict(notes_app(go, [PRESS, SEES]), "mutation")
    assert check.gaps[-1] == gap("the step “pick” led to “keep” where it should lead to “refuse”")


def test_a_mutant_that_the_static_checks_refuse_is_not_counted():
    go = dance(store("count", "find", {}), note("keep", "Hello ${steps.count.count}"))
    assert verdict(notes_app(go, [PRESS, SEES]), "mutation").facts["dance_mutants"] == 1


def test_feeds_are_mutated():
    def feeds_check(*more):
        feeds = {"notes": {"collection": "notes", "where": {"room": "red"}}}
        access = {"read": [{"own": "owner"}], "change": ["visitor"]}
        files = notes_app(dance(KEEP), [PRESS, ELSEWHERE, SEES, *more], feeds=feeds, access=access)
        return verdict(files, "mutation", "app.json")

    weak = feeds_check({"who": "Bob", "sees": "Go"})
    assert not weak.passed
    assert weak.gaps == [
        "No example would notice if the list “notes” paid no attention to “room”.",
        "No example would notice if the list “notes” ignored who may see what.",
    ]
    strong = feeds_check({"who": "Ann", "doesNotSee": "Other"}, {"who": "Bob", "neverReceives": "Hello"})
    assert (strong.passed, strong.gaps, strong.facts["dance_noticed"]) == (True, [], 2)


def test_a_mutant_that_loops_is_noticed_at_little_cost():
    pick = step("pick", onSuccess={"on": "${input.id?}", "cases": {"last": "keep"}, "otherwise": "again"})
    again = step("again", "hive.send", {"to": "here", "honey": {"type": "GoHoney", "payload": {"id": "last"}}})
    played = rehearsal.Rehearsal(
        produce(notes_app(dance(pick, note("keep", "Hello", onSuccess=END), again), [PRESS, SEES]))
    )
    check, _feeds = mutation.Mutation(played, [], []).checks()
    assert check.facts["dance_noticed"] == check.facts["dance_mutants"] == 3
    # The Hive's own limit, a thousand Honey in a chain, would cost over 3000.
    assert played.budget.spent < 1500


@pytest.mark.parametrize(
    ("module", "limit"), [(mutation, "_MOST_WORK"), (rehearsal, "_MOST_WORK"), (mutation, "_MOST_MUTANTS")]
)
def test_work_that_is_cut_short_says_so_and_fails_nothing(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    check = verdict(notes_app(dance(KEEP)), "mutation")
    assert check.passed
    assert "only a sample" in check.gaps[-1]


def test_skipping_examples_that_cannot_differ_changes_no_verdict(monkeypatch):
    def noticed():
        return [check.facts["dance_noticed"] for check in check_dances(production) if check.kind == "mutation"]

    production = produce(sample("poll"))
    quick = noticed()
    for hearing in judging._Hearing.__subclasses__():
        monkeypatch.setattr(hearing, "_may_differ", lambda _self, _take: True)
    assert noticed() == quick
