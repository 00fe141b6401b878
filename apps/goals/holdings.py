"""Which of a library's features may write which file. Call these inside `changing`."""

import json
from collections.abc import Collection, Iterable

from django.db.models import Q

from apps.formats.files import Files
from apps.goals.models import Feature, Holding
from apps.goals.tree import below, lineage


def contract_path(bee: str) -> str:
    return f"bees/{bee}/contract.json"


def contracts_called_by(calls: Files) -> set[str]:
    return {contract_path(json.loads(text)["bee"]) for text in calls.values()}


def held_by(feature: Feature) -> list[str]:
    return list(Holding.objects.filter(feature=feature, is_spare=False).values_list("path", flat=True))


def held_by_others(feature: Feature, paths: Collection[str]) -> set[str]:
    others = Holding.objects.filter(path__in=paths, is_spare=False).exclude(feature=feature)
    return set(others.values_list("path", flat=True))


def hold(feature: Feature, paths: Iterable[str]) -> None:
    """In place of what it held before."""
    paths = set(paths)
    Holding.objects.filter(Q(feature=feature, is_spare=False) | Q(path__in=paths, is_spare=True)).delete()
    Holding.objects.bulk_create(Holding(project_id=feature.project_id, feature=feature, path=path) for path in paths)


def set_aside(feature: Feature) -> None:
    """The contracts that it and those under it held are kept, for whichever features take their place."""
    held = Holding.objects.filter(Q(feature=feature) | below(feature.path, "feature__path"))
    contracts = set(held.filter(path__startswith="bees/").values_list("path", flat=True))
    held.delete()
    Holding.objects.bulk_create(
        Holding(project_id=feature.project_id, feature=feature, path=path, is_spare=True) for path in sorted(contracts)
    )


def spares_for(feature: Feature, most: int) -> list[str]:
    spares = Holding.objects.filter(is_spare=True, feature__path__in=lineage(feature.path))
    return list(spares.order_by("-feature__path", "path").values_list("path", flat=True)[:most])
