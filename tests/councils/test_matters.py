import pytest

from apps.councils.models import Run
from apps.review.models import Dispute
from tests.councils.sitting import Sitting
from tests.swarm.building import ANSWERS, DISPUTE, FILES, HIDDEN, SCREEN, UNTRIMMED_BEE, build, quick_gate

__all__ = ["build", "quick_gate"]


def ask(build, matter, words=""):
    assert build.press({"words": words}, act="ask_council", matter=matter).status_code == 302
    return Sitting(build)


def apply(council):
    return council.press(council.build.admin_url, act="apply_council")


@pytest.fixture
def stuck(build):
    build.until("builder").paste(ANSWERS["builder"] | UNTRIMMED_BEE)
    while build.next != "stuck":
        build.paste(UNTRIMMED_BEE)
    return build


def test_a_chosen_plan_goes_to_the_scout(build):
    council = ask(build.until("approve"), "plans", "Share the list\n\nAdd due dates")
    assert "#plan-2: Add due dates" in council.cards[0]
    assert build.next == "approve"
    apply(council.agree("plan-2"))
    assert ("Add due dates" in build.card.text, "Share the list" in build.card.text) == (True, False)


def test_the_present_plan_is_approved_only_as_the_council_saw_it(build):
    council = ask(build.until("approve"), "plans", "Share the list").agree("present-plan")
    stale = build.page(council.url).press_for(act="apply_council")
    build.press({"words": "Call it Chores"}, act="correct")
    build.paste(ANSWERS["scout"])
    assert (build.client.post(build.admin_url, stale).status_code, build.next) == (400, "approve")
    apply(ask(build, "plans", "Share the list").agree("present-plan"))
    assert build.card.role == "architect"


def test_an_answer_that_is_not_a_choice_is_vetoed(build):
    council = ask(build.until("approve"), "plans", "Share the list")
    council.paste(*["!propose #start-over ^1"] * 3)
    while council.turns:
        council.paste("!support #start-over ^1")
    assert council.run.ending["topic"] is None
    assert build.act("apply_council", council=council.id).status_code == 400


def test_plans_must_be_given(build):
    assert build.until("approve").press({"words": " "}, act="ask_council").status_code == 400
    assert build.rows(Run) == []


@pytest.mark.slow
@pytest.mark.parametrize(("topic", "role"), [("test-is-wrong", "tester"), ("keep-the-test", "builder")])
def test_a_dispute_is_ruled_on_without_the_hidden_tests(build, topic, role):
    build.until("builder").paste(DISPUTE | {SCREEN: FILES[SCREEN]})
    council = ask(build, "dispute")
    card = council.cards[0]
    assert "Indents are meant." in card
    assert not any(hidden in card for hidden in HIDDEN)
    apply(council.agree(topic, "The contract says trim."))
    assert (build.rows(Dispute)[0].upheld, build.card.role) == (topic == "test-is-wrong", role)
    assert "The contract says trim." in build.card.text


@pytest.mark.slow
def test_a_stuck_cell_is_diagnosed_from_the_gates_findings_and_only_for_the_owner(stuck):
    council, member = ask(stuck, "stuck"), stuck.add("bob")
    card = council.cards[0]
    assert ("an executed check, failed" in card, "Spaces in front go" in card, "payload.title" in card) == (True,) * 3
    assert not any(hidden in card for hidden in HIDDEN)
    assert [member.get(url).status_code for url in (council.url, council.turns[0], council.api)] == [404] * 3
    assert stuck.client.post("/api/v1/work/", {"turns": True}, content_type="application/json").json()["turn"] is None
    apply(council.agree("try-again", "Call trim() on payload.title."))
    assert "Call trim() on payload.title." in stuck.card.text


@pytest.mark.slow
def test_a_council_that_has_seen_code_passes_no_words_to_the_tester(stuck):
    apply(ask(stuck, "stuck").agree("new-tests", "The code returns payload.title as it is."))
    assert (stuck.card.role, "The code returns" in stuck.card.text) == ("tester", False)
