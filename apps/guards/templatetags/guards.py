from decimal import Decimal

from django import template

register = template.Library()


@register.filter
def percent(millionths: int) -> Decimal:
    """To a tenth, and rounded down, as the figure is a lower bound."""
    return Decimal(millionths // 1000).scaleb(-1)


@register.filter
def units(millionths: int) -> Decimal:
    return Decimal(millionths // 10_000).scaleb(-2)
