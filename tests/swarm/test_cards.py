import pytest

from tests.swarm.building import edited

RARE = ("## Long workflows", "## The QueenBee", "## Suspended Bees", "## Languages")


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
