import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.deliberation.council import NotWanted
from apps.deliberation.journal import Entry
from apps.deliberation.teams.answers import Refused, unwrapped
from apps.deliberation.teams.cards import card
from apps.deliberation.teams.casting import read_cast
from apps.deliberation.teams.relay import IMPORTANCE
from apps.deliberation.teams.shelf import WEB_SEARCH, Shelved, Tool
from apps.deliberation.teams.team import ACTIONS, Team
from tests.councils.teaming import DOCUMENT, cast, expert, report, verdicts


def skill(name, *tools):
    made = [Tool(name=each, description="", takes={}) for each in tools]
    return Shelved(name=name, description=name, instructions=f"How to do {name}", tools=made)


SHELF = [skill("reasoning"), skill("data-analysis", "SummariseBee"), skill("web-search", WEB_SEARCH)]


def turns(team):
    return {turn.seat: turn for turn in team.step().turns}


def play(team, **replies):
    for seat, text in replies.items():
        team.say(turns(team)[seat], text)
    return list(turns(team))


def card_for(team, seat):
    return card(team, turns(team)[seat])


@pytest.fixture
def team():
    team = Team.open("Plan a stall", SHELF)
    assert play(team, caster=cast()) == ["poster", "budget"]
    return team


@pytest.fixture
def merged(team):
    assert play(team, poster=report(work="POSTER"), budget=report(work="BUDGET"), editor=DOCUMENT) == ["checker"]
    return team


def test_a_document_that_meets_its_criteria_is_delivered(merged):
    assert "BUDGET" not in card_for(merged, "checker")
    play(merged, checker=verdicts())
    assert (merged.ending.outcome, merged.ending.unverified, merged.document) == ("converged", False, DOCUMENT.strip())


def test_all_twelve_types_are_sent_and_the_triggers_fire(team):
    doubts = "**Key finding:** the hall is free.\nThe date is unclear. I assume June. The colours cost extra."
    written = ["- **!insight** Tea sells", "!suggestion @Budget Cake", "!question @budget How much?", "!discovery Rain"]
    play(team, poster=report(*written))
    team.tell("ann", "No nuts")
    play(team, budget=report(work=doubts, end="!progress 55"))
    answers = ["!Alignment-Response @poster ^3 Forty", "!confirmation ^6 No nuts", "!correction @poster It is dry"]
    assert play(team, budget=report(*answers, work=""), poster=report("!confirmation ^6 Yes")) == ["poster"]
    assert {each.data["type"] for each in team.messages} == set(IMPORTANCE)
    fired = {(each.data["trigger"], each.data["type"], *each.data["to"]) for each in team.messages}
    assert fired >= {
        ("key_finding", "discovery"),
        ("uncertainty", "alignment_request"),
        ("overlap", "alignment", "poster"),
        ("drift", "alignment", "budget"),
        ("progress", "checkpoint"),
        ("done", "completion"),
    }
    assert team.members["budget"].work == doubts


def test_a_card_has_its_skill_and_only_what_was_sent_to_it_before_the_round():
    team = Team.open("Plan a stall", SHELF)
    play(team, caster=cast(expert("a"), expert("b"), expert("c", skills=["Data Analysis"])))
    before = card_for(team, "c")
    play(team, a=report("!discovery EVERYONE", "!question @b ONLY"))
    assert card_for(team, "c") == before and "How to do data-analysis" in before
    assert play(team, b=report(), c=report()) == ["b", "c"]
    assert [word in card_for(team, seat) for seat in "bc" for word in ("EVERYONE", "ONLY")] == [True, True, True, False]


def test_a_talkative_team_still_ends_after_two_rounds(team):
    for _round in range(2):
        seats = play(team, poster=report("!question Why?"), budget=report("!discovery Because"))
    assert seats == ["editor"]


def test_an_expert_that_never_finishes_is_merged_as_unfinished(team):
    play(team, poster=report())
    for _turn in range(3):
        play(team, budget=report(end="!progress 10"))
    assert "The work of budget, unfinished" in card_for(team, "editor")


def test_a_tool_is_called_only_for_a_seat_that_has_it(team):
    call = '!tool SummariseBee {"series":\n[1]}'
    play(team, poster=report(call), budget=report(call, '!tool web.search {"query": "tea"}'))
    (request,) = team.step().requests
    assert (request.author, request.data["input"]) == ("budget", {"series": [1]})
    team.resolve(request.seq, "SummariseBee", "TOTAL", ok=True)
    assert "TOTAL" in card_for(team, "budget") and "not granted" in card_for(team, "poster")


def test_the_web_is_offered_only_when_it_is_allowed():
    searching = cast(expert("a", skills=["web-search"]), expert("b"))
    with pytest.raises(Refused, match="no Skill “web-search”"):
        play(Team.open("?", SHELF), caster=searching)
    play(team := Team.open("?", SHELF, web=True), caster=searching)
    assert (list(team.tools("a")), list(team.tools("b"))) == ([WEB_SEARCH], [])


def test_a_paused_expert_holds_up_the_merge_and_nobody_else(team):
    stale = turns(team)["poster"]
    team.intervene("ann", "pause", ["poster"])
    with pytest.raises(NotWanted):
        team.say(stale, report())
    assert play(team, budget=report()) == []
    team.intervene("ann", "resume")
    assert play(team, poster=report()) == ["editor"]
    team.intervene("ann", "pause")
    assert play(team) == []
    team.intervene("ann", "resume")
    assert play(team) == ["editor"]


def test_news_must_be_confirmed_and_is_then_checked(merged):
    merged.intervene("poster", "inform", ["poster"], "No nuts")
    turn = turns(merged)["poster"]
    assert "!confirmation ^3" in merged.hear(turn, report(work="REFUSED")).text
    assert "REFUSED" in card(merged, turn) and merged.members["poster"].work == "POSTER"
    play(merged, poster=report("!confirmation ^3 Done"), editor=DOCUMENT)
    assert '4. "It takes account of this: “No nuts”"' in card_for(merged, "checker")


def test_adjusting_restarting_and_cancelling_change_the_cards(merged):
    merged.intervene("ann", "adjust", ["budget"], changes={"criteria": "Under 30\nIn euros"})
    assert merged.criteria[2:] == ["Under 30", "In euros"] and "BUDGET" in card_for(merged, "budget")
    merged.intervene("ann", "restart", ["budget"])
    assert "BUDGET" not in card_for(merged, "budget")
    merged.intervene("ann", "cancel", ["budget"])
    assert play(merged) == ["editor"] and len(merged.criteria) == 2
    merged.intervene("ann", "cancel", ["poster"])
    assert merged.ending.outcome == "stopped"


def test_a_failed_check_is_revised_once_and_then_goes_to_the_owner(merged):
    assert play(merged, checker=verdicts(unmet=[2])) == ["editor"]
    assert "It has a poster → Add it." in card_for(merged, "editor")
    assert play(merged, editor=DOCUMENT, checker=verdicts(unmet=[2])) == []
    merged.resolve(merged.wanted.requests[0].seq, "ann", "Use a drawing", approved=False)
    assert "Use a drawing" in card_for(merged, "editor")
    play(merged, editor=DOCUMENT, checker=verdicts(unmet=[2]))
    merged.resolve(merged.wanted.requests[0].seq, "ann", approved=True)
    assert merged.step().ending.unverified


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (verdicts(2), "no “!met” or “!unmet” line: 3"),
        (verdicts().replace("nine", "ten", 1), "no exact words of the document: 1"),
        (verdicts(2) + "\n!met 3 Trust me", "no exact words of the document: 3"),
        (verdicts(2) + "\n!unmet 3", "what to change: 3"),
    ],
)
def test_a_check_must_cover_each_criterion_and_quote_truly(merged, text, problem):
    with pytest.raises(Refused, match=problem):
        play(merged, checker=text)
    play(merged, checker="```\n" + verdicts(2) + "\n3. **!Met** 3: “the stall … COSTS 40”, as asked\n```")
    assert merged.ending


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (" ", "empty"),
        ("I cannot help.", "no cast"),
        (cast(expert("a")), "this has 1"),
        (cast(*map(expert, "abcdef")), "this has 6"),
        (cast(expert("a"), expert("b", method=None)), r"experts\[1\].method: This field is missing"),
        ("```json\n" + cast()[:90], "stops before its end"),
        ("x" * 60_001, "over 60000"),
    ],
    ids=range(7),
)
def test_a_bad_cast_is_refused_with_its_cause(text, problem):
    with pytest.raises(Refused, match=problem):
        read_cast(text, ["reasoning"])


def test_a_cast_is_read_leniently():
    text = cast(expert("Editor"), expert("x y", method="One\nTwo"), expert("x-y")).replace("]}", "],}")
    text = f"<think>{{}}</think>\nSure:\r\n```json\n{text.replace('criteria', 'Success Criteria')}\n```\nEnjoy!"
    experts = read_cast(text, ["reasoning"]).experts
    assert [each.id for each in experts] == ["editor-1", "x-y", "x-y-3"]
    assert (experts[1].method, experts[1].skills) == (["One", "Two"], ["reasoning"])


def test_a_fence_inside_the_work_is_kept():
    text = "# Script\n```\nINT. HALL\n```\nMore\n```\nEXT. YARD\n```"
    assert unwrapped(text) == unwrapped(f"Here:\n````markdown\n{text}\n````\nDone.") == text
    assert unwrapped(f"```markdown\n{text}\n```") == text


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.randoms(use_true_random=False))
def test_whatever_a_person_does_the_journal_resumes_and_the_team_can_finish(chance):
    team = Team.open("Plan a stall", SHELF)
    for move in range(80):
        if (step := team.step()).ending:
            break
        if move < 20 and chance.random() < 0.4:
            action, seats = chance.choice(ACTIONS), chance.choice([[], ["poster"], ["budget"]])
            with suppress(Refused):
                changes = {"objective": "Less"} if action == "adjust" else {}
                team.intervene("ann", action, seats, chance.choice(["", "Hm"]), changes)
        elif step.requests:
            team.resolve(step.requests[0].seq, "ann", approved=True)
        elif step.turns:
            turn = chance.choice(step.turns)
            work = report("!confirmation Yes", chance.choice(["", "!correction No", "!tool SummariseBee {}"]))
            check = verdicts(len(team.criteria), chance.choice([[], [1]]))
            team.say(turn, {"cast": cast(), "work": work, "merge": DOCUMENT, "check": check}[turn.phase])
        else:
            team.intervene("ann", "resume")
        again = Team(Entry.from_json(json.loads(json.dumps(each.as_json()))) for each in team.journal)
        assert [card(again, each) for each in again.wanted.turns] == [card(team, each) for each in team.wanted.turns]
    assert team.ending
