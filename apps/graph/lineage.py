"""Which Bees began as another project's. Only what public projects have done counts."""

from collections import defaultdict
from uuid import UUID

from django.db.models import QuerySet

from apps.catalogue.access import public_uses
from apps.catalogue.models import Use
from apps.formats.flow import reach


def forks() -> QuerySet[Use]:
    """Each is a Bee that was taken from BeeHub, and then changed."""
    return public_uses().filter(end=Use.End.OWNED, version__isnull=False)


def place_of(project: UUID, name: str) -> str:
    return f"{project}/{name}"


def descended_from(project: UUID) -> set[str]:
    """The place of each Bee that began as one of the project's, however many hands it has passed through."""
    became, own = defaultdict(list), set()
    rows = forks().values_list("version__item__project", "version__item__name", "project", "bee")
    for home, name, taker, bee in rows:
        became[place_of(home, name)].append(place_of(taker, bee))
        if home == project:
            own.add(place_of(taker, bee))
    return reach(became, own)
