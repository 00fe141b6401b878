import pytest

from apps.deliberation.council import NotWanted
from apps.deliberation.folders import shipped
from apps.deliberation.journal import Ending, Step
from apps.deliberation.policies import CLASSIC, DEFAULT
from apps.deliberation.scripts import read_script
from tests.deliberation.making import answer, backing, of_kind, opened, played, with_policy

THREE_WAYS = ("!propose #a ^1", "!propose #b ^1", "!propose #c ^1")
STUBBORN = {
    seat: [line] + [f"!evidence ^1 More from {seat}."] * 9
    for seat, line in zip(("author", "reviewer-a", "reviewer-b"), THREE_WAYS, strict=True)
}


def after(policy, line):
    """Rows 2 to 4 propose a, b and c. Then reviewer-a, who proposed b, says the line."""
    council = opened("review-board", policy)
    answer(council, *THREE_WAYS)
    while (turn := council.step().turns[0]).seat != "reviewer-a":
        council.say(turn, "!question")
    council.say(turn, line)
    return {topic: seats for topic, seats in backing(council).items() if seats}


def test_the_review_board_plays_as_published():
    council = played("review-board", read_script(shipped("review-board")), CLASSIC)
    assert (council.ending, council.rounds, council.turns) == (Ending("converged", "merge", "quorum"), 3, 7)
    last = of_kind(council, "turn")[-1]
    assert (last.row, last.author) == (8, "author")


@pytest.mark.parametrize("line", ["!support #a ^99", "!support #a ^2 ^0", "!propose #a"])
def test_only_the_default_policy_wants_citations_that_resolve(line):
    assert after(CLASSIC, line)["a"] == ["author", "reviewer-a"]
    assert after(DEFAULT, line)["a"] == ["author"]


@pytest.mark.parametrize("policy", [CLASSIC, DEFAULT])
def test_support_needs_a_citation(policy):
    assert after(policy, "!support #a")["a"] == ["author"]


def test_a_blind_seat_cannot_cite_a_row_that_it_was_not_shown():
    council = opened(with_policy("review-board", "episode", round_width=1))
    answer(council, "!propose #a ^1")
    answer(council, "!support #a ^2")
    assert backing(council) == {"a": ["author"]}


def test_a_seat_holds_one_vote():
    assert after(CLASSIC, "!support #a ^2")["b"] == ["reviewer-a"]
    assert after(DEFAULT, "!support #a ^2") == {"a": ["author", "reviewer-a"], "c": ["reviewer-b"]}
    assert "b" not in after(DEFAULT, "!defer #b")


def test_only_a_classic_objection_silences():
    assert "a" not in after(CLASSIC, "!object >2 ^1")
    assert "a" in after(CLASSIC, "!object >2")
    assert "a" in after(DEFAULT, "!object >2 ^1")


@pytest.mark.parametrize(("policy", "topic"), [(CLASSIC, "a"), (DEFAULT, "b")])
def test_a_failed_check_vetoes_a_majority(policy, topic):
    council = opened("review-board", policy)
    answer(council, "!propose #a ^1", "!propose #a ^1", "!propose #b ^1")
    assert council.unchecked() == ["a", "b"]
    council.check("a", passed=False, text="It fails.")
    council.check("a", passed=True, text="It passed this time.")
    council.check("b", passed=True, text="It passes.")
    ending = council.run(lambda _council, turn: f"!commit #{turn.topic}" if turn.topic else "!question").ending
    assert (ending.topic, ending.checked, ending.unverified) == (topic, topic == "b", False)


def test_out_of_turns_the_default_returns_its_blind_plurality_as_unverified():
    assert played("review-board", STUBBORN, CLASSIC).ending == Ending("exhausted")
    council = played("review-board", STUBBORN)
    assert (council.ending, council.turns) == (Ending("exhausted", "a", "plurality", unverified=True), 9)


def test_declared_reliability_breaks_a_tie_and_never_outweighs_a_vote():
    def plurality(topics):
        council = opened("math-panel")
        answer(council, *(f"!propose #{topic} ^1" for topic in topics))
        return council.stop("cap", exhausted=True).topic

    assert (plurality("abbac"), plurality("aabcd")) == ("b", "a")


def test_seats_with_nothing_new_are_asked_once():
    council = played("review-board", {seat: lines[:1] for seat, lines in STUBBORN.items()})
    assert (council.ending.outcome, council.ending.unverified, council.turns) == ("idle", True, 6)


def test_only_the_classic_policy_loses_a_commit_on_the_last_turn():
    package, lines = with_policy("review-board", "episode", turn_budget=4), dict.fromkeys(STUBBORN, THREE_WAYS)
    assert played(package, lines, CLASSIC).ending.outcome == "exhausted"
    assert played(package, lines).ending.outcome == "converged"


def test_two_quorums_with_nobody_left_are_a_deadlock():
    lines = {"moderator": ["!propose #a"], "advocate": ["!propose #a"], "skeptic": ["!propose #b"]}
    package = with_policy("research-debate", "episode", quorum={"threshold": 2})
    for policy in (CLASSIC, DEFAULT):
        assert played(package, lines | {"librarian": ["!propose #b"]}, policy).ending.outcome == "deadlocked"


def test_votes_age_out_of_the_window():
    council = opened(with_policy("review-board", "episode", quorum={"window": 1}), CLASSIC)
    answer(council, *THREE_WAYS)
    assert list(backing(council)) == ["b", "c"]


def test_a_person_is_cited_and_never_counted():
    council = opened("review-board")
    (told,) = council.tell("reviewer-b", "!propose #a ^1")
    answer(council, f"!support #a ^{told.row}", "!question", "!question")
    assert backing(council) == {"a": ["author"]}


def test_a_desk_waits_for_a_request():
    council = opened("review-board")
    answer(council, *THREE_WAYS)
    request = council.request("approval", "board", "author", "May I?", verb="deploy")
    assert council.step() == Step(requests=(request,))
    council.resolve(request.seq, "owner", "Yes.")
    assert council.view(council.step().turns[0])[-1].entry.text == "Yes."
    with pytest.raises(NotWanted):
        council.resolve(request.seq, "owner", "Again.")


def test_a_turn_is_taken_once_and_not_after_a_stop():
    council = opened("incident-response")
    first, second, _third = council.step().turns
    council.say(first, "!propose #a")
    with pytest.raises(NotWanted):
        council.say(first, "!propose #b")
    assert council.stop("cancelled") == Ending("stopped", reason="cancelled")
    assert council.floors["fixers"].ending.outcome == "unopened"
    with pytest.raises(NotWanted):
        council.say(second, "!propose #a")
