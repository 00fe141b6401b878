"""Counts a source's calls by the day and its money by the month. The swarm may use 70% of each, and the person all."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from apps.client.engine import usage
from apps.client.engine.calls import Call, Choice, Request
from apps.client.engine.sources import Source
from apps.client.engine.usage import Meter, Usage
from apps.llm.providers.exchange import TEMPLATE_TOKENS

SWARM_PERCENT = 70


@dataclass(frozen=True)
class Left:
    """What remains of `whole`: for the person, and the part of that which the swarm may use."""

    whole: float
    personal: float
    swarm: float


def next_day(source: Source, now: float) -> float:
    today = datetime.fromtimestamp(now, ZoneInfo(source.zone)).replace(hour=0, minute=0, second=0, microsecond=0)
    return (today + timedelta(days=1)).timestamp()


def _periods(source: Source, now: float) -> tuple[str, str]:
    day = datetime.fromtimestamp(now, ZoneInfo(source.zone)).date().isoformat()
    return day, day[:7]


def _meters(choice: Choice, used: Usage, now: float) -> tuple[Meter, Meter]:
    source, (day, month) = choice.source, _periods(choice.source, now)
    counted = choice.id if source.is_counted_by_model else source.name
    return usage.meter(used.calls, counted, day), usage.meter(used.money, source.name, month)


def charge(call: Call, used: Usage, *amounts: float) -> None:
    """A call belongs to the day and month in which it began."""
    meters, periods = _meters(call.choice, used, call.began), _periods(call.choice.source, call.began)
    for meter, period, amount in zip(meters, periods, amounts, strict=True):
        if amount < 0 and meter.period != period:
            continue
        if call.request.is_personal:
            meter.personal += amount
        else:
            meter.swarm += amount


def _left(whole: float, share: float, meter: Meter) -> Left:
    personal = max(whole - meter.swarm - meter.personal, 0)
    return Left(whole, personal, max(min(share - meter.swarm, personal), 0))


def left_for(choice: Choice, used: Usage, now: float) -> tuple[Left | None, Left | None]:
    (calls, money), per_day, budget = _meters(choice, used, now), choice.source.per_day, choice.source.budget
    return (
        None if per_day is None else _left(per_day, per_day * SWARM_PERCENT // 100, calls),
        _left(budget, budget * SWARM_PERCENT / 100, money) if choice.source.kind == "paid" else None,
    )


def worst_cost(choice: Choice, request: Request) -> float:
    return choice.model.cost(request.size + TEMPLATE_TOKENS, choice.most_tokens)


def has_quota(choice: Choice, request: Request, used: Usage, now: float) -> bool:
    needs = zip(left_for(choice, used, now), (1, worst_cost(choice, request)), strict=True)
    # A paid model with no price has no worst case that could be held to a budget.
    return all(0 < need <= (left.personal if request.is_personal else left.swarm) for left, need in needs if left)
