import pytest

from apps.cells.models import Role
from apps.skills.library import format_sections, skill_for
from tests.swarm.building import edited

RARE = ("## Long workflows", "## The QueenBee", "## Suspended Bees", "## Languages")


@pytest.mark.parametrize("role", Role.values)
def test_a_skill_cites_only_sections_that_the_format_has(role):
    assert set(skill_for(role).sections) <= format_sections().keys()


@pytest.mark.parametrize(
    ("plan", "role", "expected"),
    [
        ({}, "architect", []),
        ({}, "builder", []),
        ({"uses": ["workflows"]}, "architect", ["## Long workflows", "## Suspended Bees"]),
        ({"permissions": ["queen-bee"]}, "architect", list(RARE[:3])),
        ({"uses": ["languages"]}, "builder", ["## Languages"]),
    ],
)
def test_a_card_carries_the_rarer_parts_of_the_format_only_when_the_plan_calls_for_them(build, plan, role, expected):
    text = build.until(role, scout=edited("plan.json", **plan)).card.text
    assert [heading for heading in RARE if heading in text] == expected
