"""How independent a run's seats really were, from the door and the model that each answer names."""

from collections import Counter
from collections.abc import Iterable, Sequence

from apps.deliberation import journal as kinds
from apps.deliberation.journal import Entry
from apps.repair.rules.state import Card

ENGINE, SUB_AGENT, AGENT = "engine", "sub-agent", "agent"
"""Doors. Through any other, somebody carried the card to a chat."""

_DOORS = {
    ENGINE: "from a separate call that saw only its card",
    SUB_AGENT: "from a fresh sub-agent, by the coding agent's own word",
    AGENT: "from a coding agent that may have seen other seats' work, so not independent",
    "": "handed in from outside, and independent only if each had a new chat",
}


def independence(journal: Iterable[Entry], cards: Sequence[Card]) -> list[str]:
    """Lines for the hand-off. There are none until a card is answered."""
    doors = [entry.data.get("door", "") for entry in journal if entry.kind == kinds.TURN]
    counts = Counter(door if door in _DOORS else "" for door in doors)
    lines = [f"{counts[door]} of {len(doors)} answers: {how}." for door, how in _DOORS.items() if counts[door]]
    judging = [card for card in cards if card.unlike and card.model]
    if judging:
        others = sum(card.model not in card.unlike for card in judging)
        lines.append(f"{others} of {len(judging)} judgements by a named model were of another model's work.")
    return lines
