"""The gate's part in a council. It says only what it has executed."""

from collections import Counter

from apps.cells.parts import working_files
from apps.councils.models import Run
from apps.deliberation.council import Council
from apps.deliberation.journal import Turn
from apps.swarm.whole import whole_results

GATE = "gate"
"""The `template` of a seat that the gate fills."""


def enter_checks(run: Run, council: Council) -> None:
    """What the gate found of the matter, and a veto on each answer that is not among its choices."""
    if not run.matter or council.ending or all(floor.ending for floor in council.floors.values()):
        return
    for each in run.matter["checks"]:
        if each["topic"] not in council.checks:
            council.check(each["topic"], passed=each["passed"], text=each["text"])
    for topic in council.unchecked():
        if topic not in run.matter["choices"]:
            council.check(topic, passed=False, text="That is not one of the question's choices.")


def gates_turn(turn: Turn) -> str:
    """Counts only, since a check's message may quote a test or a Bee. It never votes."""
    if turn.phase == "commit" and turn.topic:
        return f"!commit #{turn.topic} ^1"
    if not (checks := whole_results(working_files())):
        return "!evidence ^1 The gate has not checked this project's app as it now stands."
    run, passed = Counter(each["kind"] for each in checks), Counter(each["kind"] for each in checks if each["passed"])
    counts = ", ".join(f"{kind} {passed[kind]} of {count}" for kind, count in run.items())
    return f"!evidence ^1 The gate has run this project's app as it now stands. Checks passed: {counts}."
