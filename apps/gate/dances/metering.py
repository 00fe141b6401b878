"""Guests that pay for their work from a budget, so that a huge app or a mutant that loops costs a known amount.

Work is counted, never timed. One unit is roughly a tenth of a millisecond.
"""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

from apps.formats.compiler import Bundle
from apps.formats.files import Json
from apps.sandbox.guest import Guest, Host

_CALL = 3
_INSTRUCTIONS_IN_A_UNIT = 100_000
_RECORDS_IN_A_UNIT = 20


class Exhausted(Exception):
    """The work in hand has used all that it was allowed."""


class Budget:
    def __init__(self, records: int) -> None:
        self.spent = 0
        self.lookup = 1 + records // _RECORDS_IN_A_UNIT
        """What it costs to search a store of this many records."""
        self._limit: int | None = None

    def spend(self, units: int) -> None:
        self.spent += units
        if self._limit is not None and self.spent > self._limit:
            raise Exhausted

    @contextmanager
    def at_most(self, units: int) -> Iterator[None]:
        """Any limit that is already in force holds too."""
        outer = self._limit
        self._limit = self.spent + units if outer is None else min(outer, self.spent + units)
        try:
            yield
        finally:
            self._limit = outer


class Pool:
    """Work that several parties draw on in turn. What one leaves goes to the rest."""

    def __init__(self, budget: Budget, units: int, parties: int, least: int) -> None:
        self._budget, self._end, self._parties = budget, budget.spent + units, parties
        self._least = least
        """A smaller share would achieve nothing, so when the parties are very many the last go without."""

    def share(self) -> AbstractContextManager[None]:
        left = self._end - self._budget.spent
        even, self._parties = left // self._parties, self._parties - 1
        return self._budget.at_most(min(left, max(even, self._least)))


class _PayingHost:
    def __init__(self, host: Host, budget: Budget) -> None:
        self._host, self._budget = host, budget

    def answer(self, question: Json) -> Json:
        self._budget.spend(self._budget.lookup)
        return self._host.answer(question)

    def restart(self) -> None:
        self._host.restart()


class MeteredGuest(Guest):
    def __init__(self, bundle: Bundle, budget: Budget) -> None:
        steps = sum(len(dance["steps"]) for dance in bundle["dances"].values())
        budget.spend(len(bundle["types"]) + steps // 2 + sum(map(len, bundle["modules"].values())) // 1000)
        super().__init__(bundle)
        self._budget = budget

    def call(self, op: str, *, now: int = 0, host: Host | None = None, **request: Any) -> Any:
        self._budget.spend(_CALL)
        reply = super().call(op, now=now, host=host and _PayingHost(host, self._budget), **request)
        self._budget.spend(reply["cost"] // _INSTRUCTIONS_IN_A_UNIT)
        return reply


class TabCall(NamedTuple):
    now: int
    request: Json
    reply: Json


class Tabs(MeteredGuest):
    """The browser side. It lists its calls, and since they are pure, it works out each distinct one only once."""

    def __init__(self, bundle: Bundle, budget: Budget) -> None:
        super().__init__(bundle, budget)
        self.calls: list[TabCall] = []
        self._replies: dict[str, Json] = {}

    def call(self, op: str, *, now: int = 0, host: Host | None = None, **request: Any) -> Any:
        # Feeds arrive in no fixed order.
        key = json.dumps([op, now, request | {"feeds": sorted(request["feeds"].items())}])
        self._budget.spend(_CALL + len(key) // 2000)
        if key not in self._replies:
            self._replies[key] = super().call(op, now=now, host=host, **request)
        self.calls.append(TabCall(now, request, self._replies[key]))
        return dict(self._replies[key])
