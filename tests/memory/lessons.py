"""Projects that have gone wrong in the real gate."""

from tests.swarm.building import ANSWERS, UNTRIMMED_BEE, edited

ADD = "dances/AddTaskDance.dance.json"
MISSPELT_ROLE = edited(ADD, startedBy="everybody")


def remembered(card):
    """The lines inside its fence."""
    _before, found, rest = card.text.partition("Remembered from earlier work")
    if not found:
        return []
    fence, *lines = rest.splitlines()[2:]
    return lines[: lines.index(fence)]


def stumble(build, role, wrong):
    assert build.until(role).paste(ANSWERS[role] | wrong).status == "rejected"
    assert build.paste(ANSWERS[role]).status == "accepted"
    return build


def with_a_cured_design(build):
    return stumble(build, "architect", MISSPELT_ROLE)


def with_a_cured_bee(build):
    return stumble(build, "builder", UNTRIMMED_BEE)
