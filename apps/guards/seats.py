"""Who may guard which result, and taking a seat. `network` is `config.addresses.network_of` the caller's address."""

from datetime import datetime
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.audit.entries import SITE
from apps.cells.allowance import Strike
from apps.formats.files import Json
from apps.gate.jobs import write_job
from apps.governance.models import Decision
from apps.guards import randomness
from apps.guards.models import Result, Seat, Tally
from apps.guards.networks import neighbourhood_of
from apps.guards.panels import Panel, lot_of, up_to_date
from apps.projects.access import part_in
from apps.projects.changes import Gone, changing
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects, in_projects, prepared
from apps.trust.wald import SEAT

Role, State = Membership.Role, Seat.State

MOST_SEALED = 20
_TEAM = (Role.OWNER, Role.MEMBER)


@prepared
def _deadlines(person: int) -> QuerySet[Seat, datetime]:
    return Seat.objects.filter(person=person, state=State.SEALED).values_list("until", flat=True)


def owes_reveals(person: User) -> bool:
    """Then they get no seat. Otherwise a guard could put off the traps that they missed, and go on approving."""
    with across_projects():
        times = _deadlines(person.pk)
    return len(times) >= MOST_SEALED or any(until <= timezone.now() for until in times)


def results_open_to(person: int, neighbourhood: str) -> QuerySet[Result]:
    """Unless they owe reveals. It only passes its arguments on, so it can be part of a prepared query."""
    here = {"project": OuterRef("project")}
    parts, seats = Membership.objects.filter(user=person, **here), Seat.objects.filter(result=OuterRef("id"))
    is_public = Q(project__listing=Project.Listing.PUBLIC)
    as_volunteer = (
        is_public
        & ~Exists(Decision.objects.filter(about=person, kind=Decision.Kind.MEMBER_REMOVED, **here))
        & ~Exists(parts.filter(role=Role.OBSERVER))
        & ~Exists(seats.filter(network=neighbourhood).exclude(network=""))
    )
    benched = Tally.objects.filter(person=person, is_benched=True)
    is_benched = Exists(benched.filter(chain=OuterRef("project"))) | (
        is_public & Q(project__is_replay=False) & Exists(benched.filter(chain=SITE))
    )
    return Result.objects.filter(
        ~Exists(seats.filter(person=person, may_return=False)),
        as_volunteer | Exists(parts.filter(role__in=_TEAM)),
        Q(trap_count__gt=0) | ~is_benched,
        wants_seats=True,
        project__is_paused=False,
        project__is_taken_down=False,
    )


def open_results(person: User, network: str) -> QuerySet[Result]:
    """Across projects, those on which this person could take a seat now."""
    with across_projects():
        found = results_open_to(person.pk, neighbourhood_of(network)).defer("traps", "material")
    return found.none() if owes_reveals(person) else found


@prepared
def _held(person: int) -> QuerySet[Seat]:
    return Seat.objects.select_related("project").filter(person=person, state=State.HELD)


def held_seat(person: User) -> Seat | None:
    """The one that they have taken, and not yet committed. Call it outside any `changing`."""
    with across_projects():
        seat = next(iter(_held(person.pk)), None)
    if seat is None:
        return None
    if seat.until > timezone.now() and place_in(seat.project, seat.person):
        return seat
    with changing(seat.project):
        panel = Panel(seat.result_id)
        if (still := panel.seat(seat.id)) and still.state == State.HELD and still.until > timezone.now():
            # They have lost the right to it, which is no fault of theirs.
            panel.drop(still, None)
        panel.recount()
    return None


class Place(NamedTuple):
    is_team: bool
    is_sitewide: bool
    """An owner could farm a record in their own project, a team in a private one, and anyone in a replay."""


@prepared
def _past(person: int) -> QuerySet[Decision, str]:
    removed, handed_on = Q(kind=Decision.Kind.MEMBER_REMOVED), Q(kind=Decision.Kind.OWNERSHIP_TRANSFERRED)
    found = Decision.objects.filter(removed & Q(about=person) | handed_on & Q(by=person))
    return found.order_by().values_list("kind", flat=True)


def place_in(project: Project, person: int) -> Place | None:
    """None if they may not guard in it."""
    role = part_in(User(pk=person), project)
    if project.is_taken_down or role == Role.OBSERVER or not (role in _TEAM or project.is_listed):
        return None
    if not project.is_listed or role == Role.OWNER:
        return Place(is_team=True, is_sitewide=False)
    with in_projects(project.id):
        past = _past(person)
    if Decision.Kind.MEMBER_REMOVED in past and role not in _TEAM:
        return None
    was_owner = Decision.Kind.OWNERSHIP_TRANSFERRED in past
    return Place(is_team=role in _TEAM, is_sitewide=not (was_owner or project.is_replay))


def take_seat(result: Result, by: User, network: str) -> Seat | None:
    """Call it inside `changing`. None if there is no seat for them after all."""
    panel = up_to_date(result.id, joining=by.pk)
    if not panel.result.wants_seats or panel.project.is_paused or not (place := place_in(panel.project, by.pk)):
        return None
    neighbourhood = "" if place.is_team else neighbourhood_of(network)
    theirs = [seat for seat in panel.seats if seat.person == by.pk]
    has_neighbour = neighbourhood and any(seat.network == neighbourhood for seat in panel.seats)
    if has_neighbour or not all(seat.may_return for seat in theirs):
        return None
    seat = Seat(project=panel.project, result=panel.result, person=by.pk, turn=len(theirs), **place._asdict())
    record = panel.record_of(seat)
    seat.trap = lot_of(seat, panel.result).trap(record, panel.result.trap_count)
    if record.is_benched and seat.trap is None:
        return None
    seat.token, seat.network = randomness.hex_digits(32), neighbourhood
    seat.record, seat.until = list(record), timezone.now() + SEAT
    try:
        with transaction.atomic():
            seat.save()
    except IntegrityError:
        # They hold a seat already.
        return None
    panel.seats.append(seat)
    panel.recount()
    return seat


@prepared
def _makings(result_id: int) -> QuerySet[Result]:
    return Result.objects.filter(id=result_id).only("secret", "traps", "material")


def job_of(seat: Seat) -> Json:
    """The same every time. Write it outside the transaction that took the seat."""
    with in_projects(seat.project_id):
        if not (result := next(iter(_makings(seat.result_id)), None)):
            raise Gone
    trap = None if seat.trap is None else result.traps[seat.trap]
    return write_job(result.material, lot_of(seat, result).seed, trap)


def give_up(seat: Seat) -> None:
    """Nothing happens to one that is no longer held."""
    with changing(seat.project):
        panel = Panel(seat.result_id)
        if (held := panel.seat(seat.id)) and held.state == State.HELD:
            panel.drop(held, Strike.RETURNED)
            panel.recount()
