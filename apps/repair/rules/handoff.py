"""What a run hands to the person, however it ends."""

from collections.abc import Iterable

from apps.deliberation.journal import Ending
from apps.repair.rules.state import State
from apps.repair.rules.wants import Question


def handoff(state: State, ending: Ending | None, questions: Iterable[Question]) -> str:
    needs = [*state.needs, *(each.text for each in questions)]
    return "\n".join(["## What I need from you", "", *(f"- {each}" for each in needs or ["Nothing."])]) + "\n"
