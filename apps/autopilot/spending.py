"""What calls cost, and whether the budget has room for one more. Use it with the project in scope."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal

from django.apps import apps
from django.db.models import Count, F, QuerySet, Sum

from apps.autopilot.models import RUNNING, Autopilot, Call
from apps.cells.models import Answer, Cell

_PRICED_TOKENS = 1_000_000
_NOT_FAILED = (Answer.Status.ACCEPTED, Answer.Status.CHECKING)


@dataclass
class Spent:
    tokens: int = 0
    cost: Decimal = Decimal(0)
    calls: int = 0
    failures: int = 0


def cost_of(pilot: Autopilot, model: str, tokens_in: int, tokens_out: int) -> Decimal:
    price_in, price_out = map(Decimal, pilot.prices.get(model, (0, 0)))
    return ((tokens_in * price_in + tokens_out * price_out) / _PRICED_TOKENS).quantize(Decimal("1e-6"), ROUND_UP)


def ended_calls() -> QuerySet[Call]:
    return Call.objects.exclude(outcome=RUNNING)


def total() -> Spent:
    """With what councils have spent or reserved through the same key."""
    spent = Spent()
    for calls in (ended_calls(), apps.get_model("councils", "Exchange").objects.filter(door="autopilot")):
        sums = calls.aggregate(tokens=Sum(F("tokens_in") + F("tokens_out")), cost=Sum("cost"), calls=Count("id"))
        spent.tokens += sums["tokens"] or 0
        spent.cost += sums["cost"] or 0
        spent.calls += sums["calls"]
    return spent


def can_afford(pilot: Autopilot, call: Call) -> bool:
    spent = total()
    # A council may ask while a card's call is under way.
    for running in Call.objects.filter(outcome=RUNNING):
        spent.tokens, spent.cost = spent.tokens + running.tokens, spent.cost + running.cost
    within_money = not pilot.prices or spent.cost + call.cost <= pilot.money_budget
    return within_money and spent.tokens + call.tokens <= pilot.token_budget


def by_cell() -> list[tuple[Cell, Spent]]:
    """The cells on a card share its calls equally."""
    shares: dict[int, Spent] = defaultdict(Spent)
    for call in ended_calls().select_related("card", "answer").defer("card__text", "answer__text"):
        for index, cell_id in enumerate(call.card.bases):
            share, ways = shares[int(cell_id)], len(call.card.bases)
            share.tokens += (call.tokens + index) // ways
            share.cost += call.cost / ways
            share.calls += 1
            share.failures += not call.answer or call.answer.status not in _NOT_FAILED
    return [(cell, shares[cell.id]) for cell in Cell.objects.filter(id__in=shares)]
