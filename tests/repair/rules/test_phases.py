import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.deliberation.journal import Entry
from apps.repair.rules import wants
from apps.repair.rules.cards import MOST_CARD
from apps.repair.rules.repair import Diverged, NotWanted, Refused, Repair
from apps.repair.rules.state import PHASES
from apps.repair.rules.views import events, views
from tests.repair.rules.pretend import FAULTS, FILES, GOAL, Workshop, drive, edit, investigation, place, problems

ONE = {"planner": [problems("total")]}
OLD, NEW = FAULTS["total"][3]
FAIL = "!why It is untidy.\n!issue important Name the sum.\n!verdict fail"


def cards(repair, role):
    return [card for card in repair.cards if card.role == role]


def statuses(repair):
    return [each.status for each in repair.state.problems.values()]


def test_three_faults_are_fixed_and_a_false_lead_is_refuted():
    repair = drive(workshop=(shop := Workshop()))
    assert (repair.ending.outcome, repair.ending.checked) == ("converged", True)
    assert statuses(repair) == ["fixed", "fixed", "fixed", "refuted"]
    assert [each.status for each in repair.state.causes.values()] == [*["confirmed"] * 3, "refuted"]
    assert {each.state for each in repair.state.fixes.values()} == {"verified"}
    assert [each.onto for each in shop.branches] == ["main", "waggle/run1/fix-1", "main"]
    assert len(repair.cards) == 25
    assert tuple(each["data"]["name"] for each in events(repair) if each["type"] == "phase.entered") == PHASES
    assert repair.handoff.endswith("merge them in this order: pull/1, pull/2, pull/3\n")
    assert "A false lead: rounded is wrong. See what rounded returns." in repair.handoff
    files = views(repair)
    assert files["ledger.md"].endswith(repair.handoff)
    assert re.match(r"- Prices are pence.*run1.*Tests are in", files["learnings.md"], re.S)


def test_a_cause_is_not_confirmed_by_opinions():
    repair = drive(says={**ONE, "fixer": ["!status blocked\n!why I cannot."] * 3})
    assert {each.status for each in repair.state.causes.values()} == {"upheld"}
    assert [each.kind for each in repair.questions.values()] == ["hard_blocker"]
    assert "I cannot." in cards(repair, "investigator")[1].text
    assert drive(repair, choose=[1]).ending.outcome == "exhausted"
    assert "Not settled: total is wrong" in repair.handoff


def test_the_person_can_allow_another_round():
    repair = drive(Repair.open(GOAL, "r", rounds=1), says={**ONE, "fixer": ["!status blocked\n!why No."]}, choose=[0])
    assert (statuses(repair), repair.state.round) == (["fixed"], 2)


@pytest.mark.parametrize(
    ("role", "reply", "correction"),
    [
        ("investigator", investigation("total", "True"), "passes on the code as it is"),
        ("investigator", investigation("total", "= ="), "did not load"),
        ("investigator", investigation("total").replace("t fault", "t no-fault"), "does not show that the code"),
        ("investigator", investigation("total").replace(".py:2", ".py:99"), "past the end"),
        ("investigator", investigation("total").replace("!at till/sums", "!at till/gone"), "names no file"),
        ("investigator", investigation("total").replace("!file till/", "!file ../"), "not a plain path"),
        ("investigator", investigation("total", "print(1)"), "must also pass the repository's checks"),
        (
            "planner",
            problems("total", "label").replace("\n!problem 2", "\n!after 2\n!problem 2") + "!after 1",
            "circle",
        ),
        ("fixer", edit("till/labels.py", *FAULTS["label"][3]), "not one of the declared files"),
        ("fixer", edit("tests/test_total_is_wrong.py", "a", "b"), "not one of the declared files"),
        ("fixer", edit("till/sums.py", "nowhere", "b"), "finds nothing"),
        ("fixer", edit("till/sums.py", OLD, "    return 0"), "the reproduction does not pass"),
        ("fixer", edit("till/sums.py", OLD, "    return 3"), "test_till.py::test_nothing"),
        ("fixer", edit("till/sums.py", OLD, f"{NEW}  # print("), "The check “lint”: failed"),
        ("reviewer", FAIL.replace("fail", "pass"), "cannot have a critical"),
        ("verifier", "Looks good to me!", "no line that begins"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_answer_is_corrected_on_a_fresh_card(role, reply, correction):
    says = {"planner": [problems("total")], role: [reply, *ONE.get(role, ())]}
    repair = drive(workshop=Workshop(checks=("tests", "lint")), says=says)
    first, second = cards(repair, role)[:2]
    assert correction in first.refused
    assert correction in second.text
    assert statuses(repair) == ["fixed"]


def test_bad_answers_climb_the_tiers_and_then_stop_for_the_person():
    repair = drive(says={"scout": ["?"] * 6})
    assert [card.tier for card in repair.cards] == [*["economy"] * 4, "standard", "frontier"]
    assert drive(Repair(repair.journal), choose=[1]).ending.outcome == "stopped"
    assert drive(repair, choose=[0]).ending.outcome == "converged"


def test_a_seat_can_look_things_up_a_few_times():
    asking = "!why My note.\n!read labels.py\n!read nowhere.py\n!search `def discounted`"
    first, second, *_, fourth, _fifth = cards(drive(says={**ONE, "verifier": [asking] * 4}), "verifier")
    for text in ("2|    return name.lower()", "nowhere.py: no such file", "sums.py:5: def discounted", "My note."):
        assert text in second.text
        assert text not in first.text
    assert "no look-ups left" in fourth.refused


@pytest.mark.parametrize(
    ("ruling", "causes"),
    [("fault", ["confirmed"]), ("no-fault", ["refuted"]), ("flawed", ["overruled", "confirmed"])],
)
def test_a_third_seat_rules_on_disagreement(ruling, causes):
    says = {**ONE, "verifier": ["!why Intended.\n!verdict no-fault"], "adjudicator": [f"!why So.\n!verdict {ruling}"]}
    repair = drive(says=says)
    assert [each.status for each in repair.state.causes.values()] == causes
    assert "Intended." in cards(repair, "adjudicator")[0].text


def test_an_objection_can_become_a_question_of_design():
    fork = "!question Count the first price?\n!option Always\n!option Never"
    says = {
        **ONE,
        "critic": ["!why Unclear.\n!verdict revise"],
        "adjudicator": [fork, "!plan Count it.\n!file sums.py"],
    }
    repair = drive(says=says, choose=[0])
    assert "Count the first price?\nAlways" in cards(repair, "adjudicator")[1].text
    assert "Count it." in cards(repair, "fixer")[0].text
    assert [each["data"]["kind"] for each in events(repair) if each["type"] == "blocker.raised"] == ["design"]


def test_a_failed_review_goes_to_a_higher_tier():
    repair = drive(says={**ONE, "reviewer": [FAIL]})
    assert [card.tier for card in cards(repair, "fixer")] == ["standard", "frontier"]
    assert "Name the sum." in cards(repair, "fixer")[1].text
    assert cards(repair, "reviewer")[0].unlike == ("standard",)


@pytest.mark.parametrize("choice", [0, 1])
def test_deleting_a_file_needs_the_persons_yes(choice):
    says = {
        **ONE,
        "investigator": [investigation("total") + "!file till/labels.py"],
        "fixer": [edit("till/sums.py", OLD, NEW) + "!delete till/labels.py"],
    }
    drive(workshop=(shop := Workshop()), says=says, choose=[choice])
    assert ("till/labels.py" not in shop.trees[shop.branches[0].commit]) == choice


def test_a_dependent_fix_is_stacked_though_it_shares_no_file():
    plan = problems("label", "total").replace("!problem 2", "!after 2\n!problem 2")
    drive(workshop=(shop := Workshop()), says={"planner": [plan]})
    assert [(each.title, each.onto) for each in shop.branches] == [
        ("Correct total", "main"),
        ("Correct label", shop.branches[0].name),
    ]


def test_two_problems_with_one_cause_need_one_fix():
    repair = drive(says={"planner": [problems("total", "total")]})
    assert (statuses(repair), len(cards(repair, "fixer"))) == (["fixed", "fixed"], 1)
    paths = [each.test_path for each in repair.state.causes.values()]
    assert paths == ["tests/test_total_is_wrong.py", "tests/test_total_is_wrong_2.py"]


def test_what_a_sweep_finds_is_fixed_on_top_in_another_round():
    found = f"!finding discounted\n!at {place('discounted')}"
    says = {"planner": [problems("total", "label"), problems("discounted")], "sweeper": [found]}
    repair = drive(workshop=(shop := Workshop()), says=says)
    assert [each.found for each in repair.state.sweeps] == [("p3",), ()]
    assert [each.onto for each in shop.branches] == ["main", *(each.name for each in shop.branches[:2])]
    assert [shop.parents[each.commit] for each in shop.branches] == ["base", *(b.commit for b in shop.branches[:2])]


def test_a_failed_review_of_the_whole_gets_a_follow_up():
    says = {**ONE, "reviewer-2": [FAIL], "fixer-2": [edit("till/sums.py", NEW, "    return 0 + sum(prices)")]}
    repair = drive(says=says)
    assert [(each.cause, each.state) for each in repair.state.fixes.values()] == [
        ("rc-1", "verified"),
        ("", "verified"),
    ]


def test_fixes_that_pass_alone_and_fail_together_are_not_verified():
    either = "def test_either():\n    assert total([1]) == 0 or label('A') == 'a'\n"
    shop = Workshop({**FILES, "tests/test_either.py": either})
    repair = drive(Repair.open(GOAL, "r", rounds=1), shop, says={"planner": [problems("total", "label")]}, choose=[1])
    assert (repair.ending.outcome, repair.ending.checked) == ("exhausted", False)
    assert "test_either" in repair.handoff
    assert "did not pass" in shop.branches[0].body


def test_tests_that_already_fail_are_named_and_excuse_no_others():
    shop = Workshop({**FILES, "tests/test_old.py": "def test_old():\n    assert False\n"})
    repair = drive(workshop=shop, says={**ONE, "fixer": [edit("till/sums.py", OLD, "    return 3")]})
    assert "test_nothing" in cards(repair, "fixer")[0].refused
    assert statuses(repair) == ["fixed"]
    assert "had failures before any change: 1" in repair.handoff


def failing_at_the_base(*names):
    tests = "".join(f"def test_old_{name}():\n    assert {FAULTS[name][2]}\n" for name in names)
    return Workshop({**FILES, "tests/test_old.py": tests})


def passing(shop):
    return [shop.check(wants.Check(commit=each.commit)).runs["tests"].status == "passed" for each in shop.branches]


def test_a_fix_that_cures_an_old_failure_is_shipped_beneath_the_others():
    shop = failing_at_the_base("label")
    repair = drive(workshop=shop)
    assert [each.title for each in shop.branches] == ["Correct label", "Correct total", "Correct discounted"]
    assert [each.onto for each in shop.branches] == ["main", *(each.name for each in shop.branches[:2])]
    assert [shop.parents[each.commit] for each in shop.branches] == ["base", *(b.commit for b in shop.branches[:2])]
    assert passing(shop) == [True] * 3
    assert repair.state.shipped == ["fix-3", "fix-1", "fix-2"]


@pytest.mark.parametrize("cured", [("discounted",), ("total", "label")])
def test_a_branch_that_must_lie_beneath_a_cure_is_named(cured):
    repair = drive(workshop=(shop := failing_at_the_base(*cured)))
    assert passing(shop) == [False, True, True]
    assert repair.handoff.count("still has an old failure") == 1
    assert f"{shop.branches[0].name} still has an old failure" in repair.handoff


def test_a_secret_stops_the_shipping():
    shop = Workshop()
    shop.inspected = wants.Inspected(secrets=("till/sums.py:2",))
    repair = drive(workshop=shop, says=ONE)
    assert (repair.ending.outcome, shop.branches) == ("stopped", ())
    assert "till/sums.py:2" in repair.handoff.partition("What I need from you")[2]


def test_without_a_test_command_no_card_is_dealt():
    repair = drive(workshop=Workshop(checks=()))
    assert (repair.ending.outcome, repair.cards) == ("stopped", [])


@pytest.mark.slow
def test_cards_of_a_large_repository_are_bounded_and_start_near_the_goal():
    filler = "".join(f"def f{n}():\n    return '{'`' * 4}{'x' * 300}'\n\n\n" for n in range(150))
    repair = Repair.open(GOAL + "x" * 3900, "r")
    repair.tell("owner", "Mind the pence. " * 200)
    drive(repair, Workshop({**FILES, **{f"big/m{n}.py": filler for n in range(14)}}), says={"scout": ["?" * 50_000]})
    assert max(len(card.text) for card in repair.cards) <= MOST_CARD
    assert all("Mind the pence." in card.text for card in repair.cards)
    assert "def rounded" in cards(repair, "scout")[0].text
    assert "Source files not read whole" in repair.handoff


def test_what_is_not_wanted_writes_nothing():
    repair = drive(says={"scout": ["?"] * 6})
    (request,), length = repair.questions, len(repair.journal)
    with pytest.raises(Refused):
        repair.resolve(request, wants.Answer(option="Perhaps"))
    with pytest.raises(NotWanted):
        repair.resolve(3, wants.Answer())
    with pytest.raises(Diverged):
        Repair([repair.journal[0], *repair.journal[2:]])
    assert len(repair.journal) == length


@settings(max_examples=20, deadline=None)
@given(st.randoms(use_true_random=True), st.floats(0, 1))
def test_a_journal_cut_anywhere_resumes_the_same(order, share):
    shop = Workshop()
    whole = drive(workshop=shop, says={"reviewer": [FAIL], "scout": ["!search total", "?"]}, pick=order.choice)
    stored = [Entry.from_json(json.loads(json.dumps(each.as_json()))) for each in whole.journal]
    cut = stored[: 1 + int(share * (len(stored) - 1))]
    resumed = Repair(cut)
    assert views(whole)["events.jsonl"].startswith(views(resumed)["events.jsonl"])
    while not resumed.step().ending:
        resumed.replay(stored[len(resumed.journal)])
    assert (resumed.journal, resumed.state, views(resumed)) == (whole.journal, whole.state, views(whole))
    assert len(drive(Repair(cut), shop).cards) <= len(whole.cards)
    (stopped := Repair(cut)).stop("Enough.")
    assert "## What I need from you" in Repair(stopped.journal).handoff


def test_a_first_card_has_the_users_of_a_method_and_of_its_class():
    till = "class Till:\n    def total(self):\n        return 0\n"
    shop = Workshop({**FILES, "till/till.py": till, "till/use.py": "subtotal = 1\nopened = Till()\n"})
    repair = drive(workshop=shop, says={"planner": [problems("total") + "!at till/till.py:3"]})
    text = cards(repair, "investigator")[0].text
    assert "till/use.py:2: opened = Till()" in text
    assert "subtotal" not in text
