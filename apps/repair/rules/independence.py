"""How independent a run's seats really were, from the door by which each answer came."""

from collections.abc import Iterable

from apps.deliberation import journal as kinds
from apps.deliberation.journal import Entry
from apps.wording import english

ENGINE, SUB_AGENT, AGENT = "engine", "sub-agent", "agent"
"""Through any other door, somebody carried the card to a chat."""


def independence(journal: Iterable[Entry]) -> list[str]:
    """Lines for the hand-off."""
    doors = [entry.data.get("door") for entry in journal if entry.kind == kinds.TURN]
    called, fresh, shared = map(doors.count, (ENGINE, SUB_AGENT, AGENT))
    pasted = len(doors) - called - fresh - shared
    lines = [
        (called, english("Answers from a separate call that saw only its card: %(n)s.", n=called)),
        (fresh, english("Answers from a fresh sub-agent, by the coding agent's own word: %(n)s.", n=fresh)),
        (shared, english("Answers from an agent that may have seen other seats, so not independent: %(n)s.", n=shared)),
        (pasted, english("Answers handed in, and independent only if each had a new chat: %(n)s.", n=pasted)),
    ]
    return [line for count, line in lines if count]
