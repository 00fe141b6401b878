"""Who backs what, counted from a desk's rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from apps.deliberation.journal import Entry
from apps.deliberation.policies import Policy
from apps.deliberation.traces import ADVOCACY, Trace


class Row(NamedTuple):
    number: int
    author: str
    traces: tuple[Trace, ...]
    """Those that the policy accepts. Only a seat's open words have any."""
    entry: Entry


@dataclass
class Standing:
    topic: str
    supporters: list[str] = field(default_factory=list)
    silenced: list[str] = field(default_factory=list)
    refuted_by: list[str] = field(default_factory=list)
    vetoed: bool = False


@dataclass(frozen=True)
class Counter:
    policy: Policy
    require_grounded: bool
    reliability: Mapping[str, float]
    checks: Mapping[str, bool]
    """Whether each topic has passed all its checks so far."""

    def is_vote(self, trace: Trace) -> bool:
        return trace.topic is not None and (trace.kind == "propose" or (trace.kind == "support" and self.holds(trace)))

    def is_vetoed(self, topic: str) -> bool:
        return self.policy.checks_veto and self.checks.get(topic) is False

    def holds(self, trace: Trace) -> bool:
        return bool(trace.cites) or not self.require_grounded

    def count(self, rows: Sequence[Row]) -> list[Standing]:
        """The leader comes first."""
        table: dict[str, Standing] = {}
        held: dict[str, str] = {}
        for row in rows:
            for trace in row.traces:
                if trace.topic is None:
                    continue
                is_vote = self.is_vote(trace)
                is_retracted = is_vote or (trace.kind == "defer" and trace.topic == held.get(row.author))
                if self.policy.one_vote and is_retracted and row.author in held:
                    table[held.pop(row.author)].supporters.remove(row.author)
                if is_vote:
                    held[row.author] = trace.topic
                    _add(row.author, table.setdefault(trace.topic, Standing(trace.topic)).supporters)
                elif trace.kind == "refute" and trace.topic in table:
                    _add(row.author, table[trace.topic].refuted_by)
        if not self.policy.checks_veto:
            self._silence(rows, table)
        for standing in table.values():
            if self.is_vetoed(standing.topic):
                standing.vetoed, standing.supporters = True, []
        return sorted(table.values(), key=self._strength, reverse=True)

    def _strength(self, standing: Standing) -> tuple[int, bool, float]:
        weight = sum(self.reliability[seat] for seat in standing.supporters) if self.policy.one_vote else 0
        return len(standing.supporters), not standing.vetoed, round(weight, 6)

    def _silence(self, rows: Sequence[Row], table: Mapping[str, Standing]) -> None:
        numbered: dict[int | None, Row] = {row.number: row for row in rows}
        for row in rows:
            for objection in row.traces:
                target = numbered.get(objection.target) if objection.kind == "object" else None
                if target is None or target.author == row.author or not self.holds(objection):
                    continue
                for trace in target.traces:
                    standing = table.get(trace.topic or "") if trace.kind in ADVOCACY else None
                    if standing and target.author in standing.supporters:
                        standing.supporters.remove(target.author)
                        standing.silenced.append(target.author)


def _add(seat: str, seats: list[str]) -> None:
    if seat not in seats:
        seats.append(seat)


def backers(standings: Iterable[Standing]) -> Collection[str]:
    return {seat for standing in standings for seat in standing.supporters}
