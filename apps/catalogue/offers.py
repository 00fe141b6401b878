"""Which Bees from BeeHub an Architect is offered, and how a card shows them. The project must be in scope."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable

from django.conf import settings

from apps.catalogue.access import names_in, reusable_named, reusable_versions
from apps.catalogue.contents import main_path
from apps.catalogue.models import Item, Use, Version
from apps.catalogue.search import hits
from apps.cells.models import Cell
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.intake.reuse import MOST_TAKEN, wanted_in
from apps.projects.models import Project
from apps.skills.cards import quoted
from apps.skills.outlines import outline

Admits = Callable[[Version, Iterable[Version]], bool]
"""The graph's word on a Bee, beside those that are offered already."""

MOST_OFFERS = 4
_MOST_QUERIES, _HITS_EACH = 16, 8
_LEAST_SCORE = 0.25
# Together they stay within what `quoted` keeps, since half a contract would mislead.
_LONGEST, _ROOM = 2600, 4400

_HOW = (
    "BeeHub has these finished Bees, from other people's apps. One that you take needs no Tester or Builder, so take "
    "any whose rules are right for this app's examples, and no other. If only the words of its refusal differ, give "
    "its step a `refuse`. To take one, write as "
    '`bees/<Name>Bee/contract.json` only `{"reuse": "<its whole first line below>"}`, and call it from a Dance like '
    "any Bee. Waggle adds its types: use them by name, and do not write them or give their names to other types."
)


def _queries(plan: Json) -> list[str]:
    return [plan.get("summary", ""), *plan.get("actions", {}).values(), *plan.get("assumptions", [])][:_MOST_QUERIES]


def candidates_for(project: Project, plan: Json) -> list[Version]:
    """Those that could be taken now, the most fitting first. None is the project's own, or one that it has had."""
    scores: dict[int, float] = defaultdict(float)
    for query in _queries(plan):
        for item, score in hits(query, Item.Kind.BEE, limit=_HITS_EACH):
            scores[item] = max(scores[item], score)
    fitting = [item for item, score in scores.items() if score >= _LEAST_SCORE]
    had = Use.objects.filter(version__isnull=False, end__in=["", Use.End.OWNED]).values("version__item")
    current = Item.objects.filter(id__in=fitting).exclude(project=project).exclude(id__in=had).values("current")
    # A score of 100 counts half as much again as an untried Bee's 50.
    found = reusable_versions().filter(id__in=current)
    return sorted(found, key=lambda each: (-scores[each.item_id] * (50 + each.item.score), each.id))


def asked_for(project: Project, plan: Cell) -> list[str]:
    """The Bees that its owner has named, in the goal or in a request."""
    return names_in([project.goal, *plan.notes])


def named_for(project: Project) -> list[Version]:
    """The latest request first, and none that it has taken already."""
    if project.is_library or not settings.REUSE:
        return []
    names = asked_for(project, Cell.objects.get(kind=Cell.Kind.PLAN))[::-1][:MOST_TAKEN]
    found, had = reusable_named(names), set(Use.objects.values_list("version", flat=True))
    return [found[name] for name in names if name in found and found[name].id not in had]


def offers_for(project: Project, files: Files, admits: Admits) -> list[Version]:
    """The one place that decides what a card offers. `files` are the project's.

    A Bee that the owner has named may need the design to change, so the graph is not asked about it.
    """
    if project.is_library or not settings.REUSE:
        return []
    offers: dict[str, Version] = {}
    room, named = _ROOM, named_for(project)
    for version in (*named, *candidates_for(project, App.parse(of_kinds(files, "plan")).plan)):
        contract, size = version.files[f"bees/{version.item.name}/contract.json"], len(_shown(version))
        is_new = contract not in offers and size <= room
        if is_new and (version in named or (size <= _LONGEST and admits(version, offers.values()))):
            offers[contract], room = version, room - size
        if len(offers) == MOST_OFFERS:
            break
    return list(offers.values())


def design_of(version: Version) -> dict[str, str]:
    """All that an Architect is given of it: no code, and no test."""
    return of_kinds(version.files, "contract", "honey")


def taken_in(files: Files) -> dict[str, Version]:
    """By its name in BeeHub, each Bee that these files take, if it may be taken. It need not have been offered."""
    return reusable_named(list(wanted_in(files).values())[:MOST_TAKEN]) if settings.REUSE else {}


def as_offers(versions: Iterable[Version]) -> dict[str, dict[str, str]]:
    return {str(version): design_of(version) for version in versions}


def _shown(version: Version) -> str:
    app = App.parse(design_of(version))
    contract = json.dumps(app.contracts[version.item.name], ensure_ascii=False, separators=(",", ":"))
    types = [f"{name}: {outline(app, main_path(Item.Kind.HONEY, name))}" for name in app.all("honey")]
    return "\n".join([str(version), contract, *types])


def offers_told(project: Project, files: Files, admits: Admits) -> str:
    offers = offers_for(project, files, admits)
    return quoted(_HOW, "\n\n".join(map(_shown, offers))) if offers else ""
