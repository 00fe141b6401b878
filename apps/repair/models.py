"""The engine's door: gives a card to a model that the person lends."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from apps.client.engine import calling, refusals
from apps.client.engine.calls import Call, Choice, Request
from apps.client.engine.pool import Pool
from apps.client.engine.sources import TIERS
from apps.formats.text import encodable
from apps.llm.providers.exchange import Question, Trouble
from apps.repair.rules.independence import ENGINE
from apps.repair.rules.state import Card
from apps.repair.tray import Said, Tray

_ABOUT_THE_CARD = {None, Trouble.CUT_OFF, *(each for each, rule in refusals.RULES.items() if rule.is_about_request)}


class Lost(NamedTuple):
    """A call that gave no answer."""

    model: str
    tokens: tuple[int, int]
    line: str


class Models:
    def __init__(self, pool: Pool, tray: Tray, stopping: threading.Event) -> None:
        self._pool, self._tray, self._stopping = pool, tray, stopping
        self._failed: defaultdict[str, set[str]] = defaultdict(set)

    def reserve(self, card: Card) -> Call | None:
        """None if no model can take it now."""
        request = Request(size=len(card.text.encode(errors="replace")), is_personal=True, tier=card.tier)
        able = [each for each in self._pool.candidates(request) if each.id not in self._failed[card.name]]
        calls = (self._pool.reserve(choice, request) for choice in sorted(able, key=_fitness(card)))
        return next(filter(None, calls), None)

    def ask(self, card: Card, call: Call) -> Lost | None:
        """The answer goes to the tray's inbox at once, where a kill cannot lose it."""
        choice = call.choice
        reply, line = calling.ask(self._pool, call, card.text, lambda _reply: not self._stopping.is_set())
        if reply.trouble is None and reply.text.strip():
            counted = (reply.tokens_in, reply.tokens_out) if reply.tokens_in and reply.tokens_out else None
            text = encodable(reply.text)
            self._tray.send(Said(card=card.name, text=text, model=choice.public_name, door=ENGINE, tokens=counted))
            return None
        if reply.trouble in _ABOUT_THE_CARD:
            self._failed[card.name].add(choice.id)
        tokens = reply.spent(Question("", "", "", "", card.text, choice.most_tokens))[:2]
        return Lost(
            choice.public_name, tokens, line or f"{choice.id}: {refusals.reason(reply.trouble or Trouble.BROKEN)}"
        )


def _fitness(card: Card) -> Callable[[Choice], tuple[int, ...]]:
    """Strong enough; then not the one whose work is judged; then free; then no stronger than is needed."""

    def key(choice: Choice) -> tuple[int, ...]:
        above = TIERS.index(choice.model.tier) - TIERS.index(card.tier)
        return max(-above, 0), choice.public_name in card.unlike, choice.source.kind in ("subscription", "paid"), above

    return key
