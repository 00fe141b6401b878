"""Finds features, and the cells that belong to them. The project must be in scope."""

import re

from django.db.models import Q, QuerySet

from apps.formats.shapes import MOST_PARTS
from apps.goals.models import Feature
from apps.projects.models import Project

MOST_DEPTH = 8
APPROVED_LEVELS = 2
"""The splits of the root and of its children wait for the owner."""

# An app's features are built one after another, and the owner approves a plan for each.
_MOST_IN_A_LIBRARY, _MOST_IN_AN_APP = 1000, 100


def below(path: str, field: str = "path") -> Q:
    """The rows whose path is under this one."""
    return Q(**{f"{field}__startswith": f"{path}."}) if path else ~Q(**{field: ""})


def child_path(path: str, number: int) -> str:
    return f"{path}.{number}" if path else str(number)


def lineage(path: str) -> list[str]:
    """From the root down to this path."""
    numbers = path.split(".") if path else []
    return [".".join(numbers[:depth]) for depth in range(len(numbers) + 1)]


def feature_at(path: str) -> Feature | None:
    """`path` may be anything that a person has typed."""
    return Feature.objects.filter(path=path).first() if re.fullmatch(r"[0-9.]*", path) else None


def ancestors(feature: Feature) -> QuerySet[Feature]:
    return Feature.objects.filter(path__in=lineage(feature.path)[:-1]).order_by("path")


def children(path: str) -> list[Feature]:
    found = Feature.objects.filter(path__in=[child_path(path, number) for number in range(1, MOST_PARTS + 1)])
    return sorted(found, key=lambda feature: feature.numbers)


def room_in(project: Project) -> int:
    most = _MOST_IN_A_LIBRARY if project.is_library else _MOST_IN_AN_APP
    return most - Feature.objects.exclude(path="").count()


def root_of(project: Project) -> Feature:
    """An app has none until its Scout splits it. Call it inside `changing`."""
    return Feature.objects.get_or_create(
        project=project, path="", defaults={"title": project.name, "goal": project.goal}
    )[0]
