import zlib
from typing import Any

from django import template
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy

from apps.cells.models import TRIALS, Cell
from apps.dashboard.comb import Frame, lay_out, sketch
from apps.dashboard.overview import Hexagon
from apps.dashboard.states import State, Tally

register = template.Library()

_COMB, _SKETCH = Frame(600, 390, 1.55), Frame(116, 104, 0.42)
_MOST_LABELLED, _LABEL_LENGTH = 45, 14
_HUES = 6
_SHORT_NAMES: dict[str, Any] = {
    Cell.Kind.PLAN: _("Plan"),
    Cell.Kind.SPLIT: _("Split"),
    Cell.Kind.DESIGN: _("Design"),
    Cell.Kind.TESTS: _("Tests"),
    Cell.Kind.BEE: _("Logic"),
    Cell.Kind.SCREEN: _("Screen"),
    Cell.Kind.REPAIR: _("Repair"),
    Cell.Kind.RULING: _("Ruling"),
    Cell.Kind.REVIEW: _("Review"),
    Cell.Kind.SKILL: _("Skill"),
    Cell.Kind.REPO_TESTS: _("Tests"),
    Cell.Kind.REPO_CODE: pgettext_lazy("a program's", "Code"),
    Cell.Kind.REPO_REVIEW: _("Review"),
    **dict.fromkeys(TRIALS.values(), _("Trial")),
}


@register.inclusion_tag("dashboard/_comb.html")
def comb(hexagons: list[Hexagon], tally: Tally) -> dict[str, Any]:
    places, transform = lay_out(len(hexagons), _COMB)
    is_labelled, states = len(hexagons) <= _MOST_LABELLED, {state.value: str(state.label) for state in State}
    drawn = [
        {
            "key": each.key,
            "name": each.name,
            "state": each.state,
            "said": states[each.state],
            "place": f"{x} {y}",
            "kind": is_labelled and _SHORT_NAMES[each.kind],
            "subject": is_labelled and Truncator(each.subject).chars(_LABEL_LENGTH),
        }
        for each, (x, y) in zip(hexagons, places, strict=True)
    ]
    bundle = max(each.cells for each in hexagons)
    return {"hexagons": drawn, "transform": transform, "tally": tally, "is_labelled": is_labelled, "bundle": bundle}


@register.inclusion_tag("dashboard/_sketch.html")
def small_comb(tally: Tally) -> dict[str, Any]:
    """An app that was brought in whole has no cells, and is drawn as one."""
    paths, transform = sketch(tally if tally.total else Tally(done=1), _SKETCH)
    return {"paths": paths, "transform": transform}


@register.filter
def span(seconds: int) -> str:
    """As a person would round it. Never in days, which would suggest that nobody sleeps."""
    if seconds < 90:
        count = max(1, seconds)
        return ngettext("%(count)s second", "%(count)s seconds", count) % {"count": count}
    if (count := round(seconds / 60)) < 120:
        return ngettext("%(count)s minute", "%(count)s minutes", count) % {"count": count}
    count = round(seconds / 3600)
    return ngettext("%(count)s hour", "%(count)s hours", count) % {"count": count}


@register.filter
def hue(name: str) -> int:
    """Gives a person the same colour everywhere."""
    return zlib.crc32(name.encode()) % _HUES
