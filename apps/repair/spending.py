"""Calls and tokens, as a fold over the journal."""

from collections.abc import Iterable
from dataclasses import dataclass

from apps.deliberation import journal as kinds
from apps.deliberation.journal import Entry

LOST_CALL = "lost_call"
"""A call that cost tokens and gave no answer. Like a turn's, its data has door, tokens_in, tokens_out and estimated."""


@dataclass(frozen=True)
class Spent:
    calls: int
    tokens_in: int
    tokens_out: int
    estimated: bool
    """Some were reckoned from the lengths of a card and its answer."""

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out


def spent(journal: Iterable[Entry]) -> Spent:
    calls = [entry.data for entry in journal if entry.kind in (kinds.TURN, LOST_CALL)]
    tokens_in, tokens_out = (sum(call.get(name, 0) for call in calls) for name in ("tokens_in", "tokens_out"))
    return Spent(len(calls), tokens_in, tokens_out, any(call.get("estimated") for call in calls))
