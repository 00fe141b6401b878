"""Guards' records. Good marks wait for the sweep, which enters many at once. A fault is entered as it is found."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from apps.audit.entries import SITE
from apps.cells import allowance
from apps.formats.files import Json
from apps.guards.models import Marking, Seat, Tally
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.registry.chain import append, changing_site
from apps.trust.records import FAULTS, IDLE, NEWCOMER, Mark, Record
from config.prepared import prepared

_FEW, _MOST_AT_ONCE = 30, 2000


def chain_of(seat: Seat) -> UUID:
    return SITE if seat.is_sitewide else seat.project_id


def _tallies(people: list[int], chains: list[UUID]) -> QuerySet[Tally, tuple[UUID, int, Json]]:
    return Tally.objects.filter(person__in=people, chain__in=chains).values_list("chain", "person", "record")


_few_tallies = prepared(_tallies)


def records_of(people: Iterable[int], chain: UUID) -> dict[tuple[UUID, int], Record]:
    """Theirs in this chain and in the site's. A newcomer has none."""
    wanted = list(set(people))
    rows = (_few_tallies if len(wanted) <= _FEW else _tallies)(wanted, [chain, SITE]) if wanted else []
    return {(where, person): Record(*record) for where, person, record in rows}


def note(seats: Sequence[Seat]) -> None:
    """Each has just been given its mark. Call it inside `changing`."""
    marked = [seat for seat in seats if seat.mark not in IDLE]
    for seat in marked:
        Marking(chain=chain_of(seat), person=seat.person, mark=seat.mark).save()
    faulted = sorted((seat for seat in marked if seat.mark in FAULTS), key=lambda seat: seat.person)
    for seat in faulted:
        if seat.is_sitewide:
            allowance.strike(seat.person, allowance.Strike.WRONG)
    for chain in {chain_of(seat) for seat in faulted} - {SITE}:
        _enter(chain)
    if any(seat.is_sitewide for seat in faulted):
        with changing_site():
            _enter(SITE)


def enter_all() -> None:
    chains = set(Marking.objects.values_list("chain", flat=True).distinct())
    for project in Project.objects.filter(id__in=chains - {SITE}).only("id"):
        with suppress(Gone), changing(project):
            _enter(project.id)
    if SITE in chains:
        with changing_site():
            entered = _enter(SITE)
        with transaction.atomic():
            for person in sorted({person for person, mark in entered if mark in (Mark.UPHELD, Mark.FOUND)}):
                allowance.commend(person)


def _enter(chain: UUID) -> list[tuple[int, str]]:
    """Hold the chain's lock."""
    waiting, entered = Marking.objects.filter(chain=chain).order_by("id"), list[tuple[int, str]]()
    while rows := list(waiting.values_list("id", "person", "mark")[:_MOST_AT_ONCE]):
        marks = [(person, mark) for _id, person, mark in rows]
        before, records = records_of((person for person, _mark in marks), chain), dict[int, Record]()
        for person, mark in marks:
            records[person] = records.get(person, before.get((chain, person), NEWCOMER)).after(mark)
        Tally.objects.bulk_create(
            (
                Tally(chain=chain, person=person, record=each, is_benched=each.is_benched)
                for person, each in records.items()
                if each != before.get((chain, person))
            ),
            update_conflicts=True,
            unique_fields=["person", "chain"],
            update_fields=["record", "is_benched"],
        )
        Marking.objects.filter(id__in=[row[0] for row in rows]).delete()
        append(chain, "guards.marked", {"marks": marks})
        entered += marks
        if len(rows) < _MOST_AT_ONCE:
            break
    return entered


def drop_tallies(instance: Project, **_signal: object) -> None:
    """Before a project is deleted. What it added to the site's records stays."""
    Tally.objects.filter(chain=instance.id).delete()
    Marking.objects.filter(chain=instance.id).delete()
