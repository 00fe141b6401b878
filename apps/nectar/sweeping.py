"""Follows each project's chain with a cursor, so that earning adds nothing to a request.

Many projects are paid in one transaction, which also moves their cursors, so nothing is paid twice or left out.
"""

import logging
import time
from collections.abc import Mapping
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from apps.merit.rules import PAYING
from apps.nectar.ledger import enter
from apps.nectar.models import Cursor, Note
from apps.nectar.reading import Reading, read
from apps.projects.announcements import announce, project_group
from apps.projects.models import Project
from apps.registry.chain import changing_site
from apps.registry.models import Entry
from config.outages import OUTAGES

logger = logging.getLogger(__name__)

_SECONDS_A_SWEEP = 2
_AT_ONCE = 40
# Entries that pay nothing wait for one that does, but every sweep would look through them again.
_MOST_UNREAD = 100

_PROJECTS = Project.objects.annotate(through=Coalesce("cursor__number", 0))


def _due(since: datetime | None) -> dict[UUID, int]:
    """With their heads. They come in no order, so that one that is always busy cannot keep another waiting."""
    # Naming every listing lets the database use its index of changes.
    changed = Q(listing__in=Project.Listing.values, changed__gt=since) if since else Q()
    chain = Entry.objects.filter(chain=OuterRef("id"))
    is_worth_it = Q(kind__in=PAYING) | Q(number__gt=OuterRef("through") + _MOST_UNREAD)
    due = _PROJECTS.filter(changed, Exists(chain.filter(is_worth_it, number__gt=OuterRef("through"))))
    return dict(due.order_by("?").values_list("id", Subquery(chain.order_by("-number").values("number")[:1])))


def sweep(seconds: float = _SECONDS_A_SWEEP, *, since: datetime | None = None) -> bool:
    """Of the projects that have changed `since`, or of all. Whether it got through them in the time."""
    deadline, heads = time.monotonic() + seconds, _due(since)
    while heads and time.monotonic() < deadline:
        some = {chain: heads.pop(chain) for chain in list(heads)[:_AT_ONCE]}
        heads |= _try(some)
    return not heads


def _try(heads: Mapping[UUID, int]) -> dict[UUID, int]:
    """A project that cannot be paid holds up no other."""
    try:
        return catch_up(heads)
    except OUTAGES:
        raise
    except Exception:
        if len(heads) > 1:
            return {chain: head for each in heads for chain, head in _try({each: heads[each]}).items()}
        logger.exception("The nectar of project %s could not be entered", *heads)
        return {}


def catch_up(heads: Mapping[UUID, int]) -> dict[UUID, int]:
    """Gives those that have more to be read."""
    readings = read(heads)
    with changing_site():
        # Meanwhile a project may have been deleted, or paid by another worker.
        cursors = dict(_PROJECTS.filter(id__in=readings).order_by().values_list("id", "through"))
        fresh = {chain: each for chain, each in readings.items() if cursors.get(chain) == each.start < each.end}
        _remember(fresh)
        enter({chain: reading.earnings for chain, reading in fresh.items()})
        for chain in (chain for chain, reading in fresh.items() if reading.earnings.awards):
            announce(project_group(chain))
    return {chain: heads[chain] for chain in cursors if readings[chain].end < heads[chain]}


def _remember(readings: Mapping[UUID, Reading]) -> None:
    cursors, changed, ended = [], [], []
    for chain, reading in readings.items():
        notes, stored = reading.earnings.notes, reading.stored
        cursors.append(Cursor(project_id=chain, number=reading.end, memory=vars(reading.earnings.memory)))
        ended += [note for name, (note, _facts) in stored.items() if not notes.get(name)]
        for name, facts in notes.items():
            if facts and (name not in stored or facts != stored[name][1]):
                changed.append(Note(project_id=chain, name=name, facts=facts))
    Cursor.objects.bulk_create(
        cursors, update_conflicts=True, unique_fields=["project"], update_fields=["number", "memory"]
    )
    Note.objects.bulk_create(changed, update_conflicts=True, unique_fields=["project", "name"], update_fields=["facts"])
    Note.objects.filter(id__in=ended).delete()
