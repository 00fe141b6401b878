"""A repository cell at the doors that need no pasting."""

import pytest

from tests.autopilot.conftest import Flight, flight, grounded
from tests.client.desks import Lender
from tests.client.mcp.test_session import Agent
from tests.llm.service import Says
from tests.repositories.working import CODE, FILES, GOOD, Shop, reply

__all__ = ["flight", "grounded"]

pytestmark = pytest.mark.slow

OLD = "src/old notes.md"


def test_coding_agents_test_build_and_review_it(shop, checker_in_process, tmp_path):
    shop.approved(scope=["src/"], files=FILES | {OLD: "Old\n"})
    shop.make_public()
    for role, files in GOOD.items():
        agent = Agent(Lender(tmp_path / role, shop.project).home)
        agent("swarm_join", model="Small 1")
        card = agent("swarm_next")
        assert f"You are the {role.title()}" in card and "one code block" not in card and "secret case" not in card
        assert "Accepted" in agent("swarm_submit", files=files, delete=[OLD] * (role == "builder"))
    assert (shop.states, shop.whole().files) == (["unchecked"], CODE | {OLD: None})


def test_autopilot_takes_it_from_tests_to_verified(flight):
    (shop := Shop()).approved()
    flown = Flight(flight.service, project=shop.project)
    flown.save()
    flown.fly(*(Says(reply(files)) for files in GOOD.values()))
    assert (shop.states, shop.whole().facts["models"]) == (["verified"], ["small"])
    assert "secret case" not in str([each.body for each in flown.service.requests]) and "Autopilot" in flown.shown
