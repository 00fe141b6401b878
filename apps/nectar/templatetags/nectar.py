"""The ledger's whole numbers, as people read them. They round down, so that nobody is shown more than they have."""

from decimal import ROUND_DOWN, Decimal

from django import template
from django.utils.formats import number_format

from apps.merit.amounts import GRAM, SHARE
from apps.merit.reputation import WHOLE

register = template.Library()


def _shown(amount: int, unit: int, places: int) -> str:
    value = (Decimal(amount) / unit).quantize(Decimal(10) ** -places, ROUND_DOWN)
    return number_format(Decimal(f"{value.normalize():f}"), force_grouping=True)


@register.filter
def grams(milligrams: int) -> str:
    return f"{_shown(milligrams, GRAM, 2)}\N{NO-BREAK SPACE}g"


@register.filter
def shares(millionths: int) -> str:
    return _shown(millionths, SHARE, 3)


@register.filter
def out_of_100(reputation: int) -> str:
    return _shown(reputation, WHOLE // 100, 1)


@register.filter
def percent_of(part: int, whole: int) -> str:
    """With a point in every language, since it is also a length in a drawing."""
    return f"{100 * part / whole if whole else 0:.1f}"
