"""The one way to ask for work.

What is on offer is read with no lock. The draw and the lease are then one transaction, which is undone if what was
drawn has gone meanwhile, so the registry holds only draws that were dealt.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from uuid import UUID

from django.db import OperationalError
from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.allowance import take_turn
from apps.cells.deals import current_deals, note_dealt, note_shown
from apps.cells.leases import LEASE, lease
from apps.cells.models import Card, Cell
from apps.chance.rules import GUARD
from apps.dispatch.askers import ALL, Asker
from apps.dispatch.lapses import expire_leases
from apps.dispatch.offers import Offer, at_work, offers_for, shut_by
from apps.dispatch.reasons import NoWork, no_work, why_not
from apps.draws.drawing import draw
from apps.guards.models import Result, Seat
from apps.guards.seats import take_seat
from apps.projects.access import access_project, worked_on_by
from apps.projects.changes import Gone, Refused, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects, prepared
from apps.swarm.cards import Opening, card_for, cardful, next_card, open_among
from apps.swarm.volunteers import is_piloted
from apps.teams.members import enlist

__all__ = ["ALL", "NoWork", "claim"]

_ROUNDS = 6
_DEADLOCK = "40P01"


class _Lost(Exception):
    """What was drawn has gone, or another claim by the same person was dealt something first."""


class _Lapsed(Exception):
    """What was drawn has a lease that ran out. That is settled first, since the asker may be the one who is struck."""


def claim(
    *,
    by: User,
    network: str,
    project: Project | None = None,
    roles: Collection[str] = ALL,
    tier: int | None = None,
    model: str = "",
) -> Card | Seat | NoWork:
    """What they hold already, or else what is drawn for them. `tier` is their best; None is eligible for all."""
    if project:
        project = access_project(by, project.slug)
    with across_projects():
        for _round in range(_ROUNDS):
            asker = Asker(by, network, project, roles, tier)
            if work := _held(asker) or _new(asker, model):
                return work
    return no_work("taken", retry_after=1)


def _held(asker: Asker) -> Card | Seat | None:
    """A seat comes first, because it runs out sooner."""
    if asker.seat and GUARD in asker.roles and asker.only in (None, asker.seat.project_id):
        return asker.seat
    cards = (each for each in asker.holdings if each.status == Cell.Status.OPEN and each.kind in asker.kinds)
    if ids := [each.project_id for each in cards if asker.only in (None, each.project_id)]:
        for project in _still_theirs(asker.person.pk, ids, asker.only is None):
            with suppress(Gone):
                if card := next_card(project, asker.person):
                    return card
    return None


@prepared
def _still_theirs(person: int, ids: list[UUID], is_sitewide: bool) -> QuerySet[Project]:
    """Autopilot's leases are in its owner's name."""
    return worked_on_by(User(pk=person)).filter(~is_piloted() if is_sitewide else Q(), id__in=ids)


def _new(asker: Asker, model: str) -> Card | Seat | NoWork | None:
    """None if they lost a race, and should look again."""
    obstacles: set[str] = set()
    for offer in offers_for(asker):
        obstacles |= offer.obstacles
        try:
            if offer:
                return _deal(asker, offer, model)
        except _Lapsed:
            expire_leases(offer.project_id)
            return None
        except (_Lost, Gone, Refused):
            return None
        except OperationalError as error:
            # Taking a seat strikes those whose seats have just lapsed, who may be doing the same to the asker.
            if getattr(error.__cause__, "sqlstate", "") != _DEADLOCK:
                raise
            return None
    return why_not(asker, obstacles)


def _deal(asker: Asker, offer: Offer, model: str) -> Card | Seat:
    offers: dict[str, dict[str, int]] = defaultdict(Counter)
    for cell in offer.cells:
        offers[cell.role.value][cell.branch] += 1
    offers[GUARD] = Counter(branch for _id, branch in offer.results)
    with changing(Project(id=offer.project_id)):
        # The lock has been waited for, and it may have been paused, closed or given to Autopilot meanwhile.
        project = next(iter(at_work(asker.person.pk, asker.only, [offer.project_id])), None)
        if project is None or (offer.cells and shut_by(asker, project)):
            raise _Lost
        drawn = draw(project, asker.person.pk, offers)
        work: Card | Seat | None
        if drawn.role == GUARD:
            oldest = next(result_id for result_id, branch in offer.results if branch == drawn.branch)
            work = take_seat(Result(id=oldest, project=project), asker.person, asker.network)
        else:
            alike = [cell for cell in offer.cells if (cell.role, cell.branch) == (drawn.role, drawn.branch)]
            work = _card(asker, project, [alike.pop(drawn.index), *alike], model)
        if not (work and take_turn(asker.leeway)):
            raise _Lost
        work.project = project
        return work


def _card(asker: Asker, project: Project, drawn: list[Opening], model: str) -> Card:
    """For the first cell, and in an app as many of the others as fit with it."""
    person, is_volunteer = asker.person, project.id not in asker.own
    ids = cardful(drawn[:1] if project.is_library else drawn)
    there = [cell for cell in open_among(ids) if cell.holder_id is None or asker.may_overtake]
    cells = sorted(there, key=lambda cell: ids.index(cell.id))
    if not cells or cells[0].id != ids[0]:
        raise _Lost
    if any(cell.held_until and cell.holder_id is None for cell in cells):
        raise _Lapsed
    if is_volunteer:
        enlist(project, person)
    card = card_for(project, cells, current_deals(cells, person.pk) if is_volunteer else {})
    lease(project, cells, person, model, timezone.now() + LEASE)
    if is_volunteer:
        note_dealt(cells, person)
    else:
        note_shown(cells, person)
    return card
