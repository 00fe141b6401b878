from decimal import Decimal

import pytest

from apps.autopilot.calls import begin
from apps.autopilot.models import Autopilot
from apps.autopilot.outcomes import OVER_BUDGET
from apps.autopilot.spending import total
from apps.cells.models import Cell
from apps.client import projects
from apps.councils.piloting import answer_next_turn
from apps.councils.runs import journal_of, start_run
from apps.deliberation.folders import shipped
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from tests.autopilot.conftest import flight, grounded
from tests.client.engine.test_bee import rig
from tests.client.mcp.test_session import agent_of
from tests.councils.sitting import Sitting
from tests.identity.signing import URL, Device
from tests.llm.service import Fails, Says
from tests.swarm.building import build, quick_gate

__all__ = ["build", "flight", "grounded", "quick_gate", "rig"]

AGREEMENT = [*[Says("!propose #merge ^1")] * 3, Says("!commit #merge ^1")]


def fly(council, *script):
    council.build.service.script += script
    while answer_next_turn(council.run):
        pass


@pytest.mark.slow
def test_autopilot_answers_every_seat_and_its_cost_counts_against_the_budget(flight):
    flight.save(default_in=3, default_out=15)
    council = Sitting.start(flight, filler="autopilot")
    fly(council, *AGREEMENT)
    assert council.run.ending["topic"] == "merge"
    assert not any("tools" in each.body for each in flight.service.requests)
    with in_projects(flight.project.id):
        assert (total().tokens, total().cost) == (4800, Decimal("0.024"))


@pytest.mark.slow
def test_a_call_that_could_pass_the_cap_is_not_made(flight):
    flight.save()
    council = Sitting.start(flight, filler="autopilot", most_tokens=5000)
    fly(council, *AGREEMENT)
    assert (council.run.ending["reason"], len(flight.service.requests)) == ("tokens", 2)


@pytest.mark.slow
def test_a_council_cannot_spend_what_is_kept_for_a_cards_call(flight):
    flight.save()
    flight.alter(Autopilot, token_budget=begin(flight.project).call.tokens + 100)
    council = Sitting.start(flight, filler="autopilot")
    fly(council, *AGREEMENT)
    assert (council.run.trouble, flight.service.requests) == (OVER_BUDGET, [])


@pytest.mark.slow
def test_what_stops_autopilot_waits_for_the_owner_and_loses_no_turn(flight):
    council = Sitting.start(flight, filler="autopilot")
    for mend, script, said in [
        (None, [], "is not set up"),
        ({"default_model": "small:online"}, [], "searches the web"),
        ({}, [Fails(401)], "did not accept your key"),
    ]:
        if mend is not None:
            flight.save(**mend)
            council.press("/beekeeping/", act="resume_council")
        fly(council, *script)
        assert (said in flight.page("/beekeeping/").text, len(council.turns)) == (True, 3)
    council.press(act="resume_council")
    fly(council, *AGREEMENT)
    assert [each.outcome for each in council.calls] == ["bad_key", *["answered"] * 4]


def test_an_mcp_agent_takes_turns_gives_one_back_and_answers(build, tmp_path):
    council, agent = Sitting.start(build.until("approve")), agent_of(build.owner, tmp_path)
    projects.choose(agent.home, projects.Chosen(URL, build.project.slug, "Tasks", is_private=True))
    agent("swarm_join", model="Small 1")
    assert "Merge or revise?" in agent("swarm_next")
    agent.session._desk.renew(agent.session._task)
    agent("swarm_leave")
    for verb in ("propose", "propose", "propose", "commit"):
        agent("swarm_next")
        assert "has your answer" in agent("swarm_submit", text=f"!{verb} #merge ^1")
    assert council.run.ending["topic"] == "merge"
    assert [(each.outcome, each.model) for each in council.calls] == [
        (outcome, "Small 1") for outcome in ("returned", *["answered"] * 4)
    ]


@pytest.mark.slow
def test_the_owners_engine_answers_a_turn(quick_gate, rig):
    rig.lend()
    with in_projects(rig.project.id):
        owner = Membership.objects.get(role="owner").user
        Cell.objects.filter(status="open").update(status="waiting")
    rig.home.keyring.keep(Device(owner).key, URL)
    run = start_run(project=rig.project, by=owner, package=shipped("review-board"), question="Merge or revise?")
    assert "The council has the answer." in rig.turn(Says("!propose #merge ^1"))
    assert journal_of(run)[-1].text == "!propose #merge ^1"
