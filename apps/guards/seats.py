"""Who may guard which result, and taking a seat. `network` is `config.addresses.network_of` the caller's address."""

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
from apps.guards.panels import SEAT, Panel, lot_of
from apps.projects.changes import changing
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects, in_projects

Role, State = Membership.Role, Seat.State

MOST_SEALED = 20
_TEAM = (Role.OWNER, Role.MEMBER)


def owes_reveals(person: User) -> bool:
    """Then they get no seat. Otherwise a guard could put off the traps that they missed, and go on approving."""
    with across_projects():
        times = list(Seat.objects.filter(person=person.pk, state=State.SEALED).values_list("until", flat=True))
    return len(times) >= MOST_SEALED or any(until <= timezone.now() for until in times)


def open_results(person: User, network: str) -> QuerySet[Result]:
    """Across projects, those on which this person could take a seat now."""
    with across_projects():
        if owes_reveals(person):
            return Result.objects.none()
        parts = Membership.objects.filter(user=person.pk)
        in_team = Q(project__in=parts.filter(role__in=_TEAM).values("project"))
        removed = Decision.objects.filter(about=person.pk, kind=Decision.Kind.MEMBER_REMOVED).values("project")
        seats = Seat.objects.filter(result=OuterRef("id"))
        as_volunteer = Q(project__listing=Project.Listing.PUBLIC) & ~Q(project__in=removed)
        as_volunteer &= ~Q(project__in=parts.filter(role=Role.OBSERVER).values("project"))
        if neighbourhood := neighbourhood_of(network):
            as_volunteer &= ~Exists(seats.filter(network=neighbourhood))
        found = Result.objects.filter(
            ~Exists(seats.filter(person=person.pk, may_return=False)),
            as_volunteer | in_team,
            wants_seats=True,
            project__is_paused=False,
            project__is_taken_down=False,
        )
    if benched := list(Tally.objects.filter(person=person.pk, is_benched=True).values_list("chain", flat=True)):
        sitewide = Q(project__listing=Project.Listing.PUBLIC) if SITE in benched else Q(pk__in=[])
        found = found.exclude(sitewide | Q(project__in=benched), trap_count=0)
    return found.defer("traps", "material")


def held_seat(person: User) -> Seat | None:
    """The one that they have taken, and not yet committed. Call it outside any `changing`."""
    with across_projects():
        held = Seat.objects.select_related("project", "result").filter(person=person.pk, state=State.HELD)
        seat = next(iter(held), None)
    if seat is None:
        return None
    if seat.until > timezone.now() and _may_go_on(seat):
        return seat
    with changing(seat.project):
        panel = Panel(seat.result_id)
        if (still := panel.seat(seat.id)) and still.state == State.HELD and still.until > timezone.now():
            # They have lost the right to it, which is no fault of theirs.
            still.state = State.DROPPED
            still.save(update_fields=["state"])
        panel.recount()
    return None


def _may_go_on(seat: Seat) -> bool:
    with in_projects(seat.project_id):
        return place_in(seat.project, seat.person) is not None


class Place(NamedTuple):
    is_team: bool
    is_sitewide: bool
    """An owner could farm a record in their own project, and a team in a private one."""


def place_in(project: Project, person: int) -> Place | None:
    """None if they may not guard in it. The project must be in scope."""
    role = next(iter(Membership.objects.filter(user=person).values_list("role", flat=True)), "")
    if project.is_taken_down or role == Role.OBSERVER or not (role in _TEAM or project.is_listed):
        return None
    if not project.is_listed or role == Role.OWNER:
        return Place(is_team=True, is_sitewide=False)
    removed, handed_on = Decision.Kind.MEMBER_REMOVED, Decision.Kind.OWNERSHIP_TRANSFERRED
    past = Decision.objects.filter(Q(about=person, kind=removed) | Q(by=person, kind=handed_on))
    kinds = set(past.values_list("kind", flat=True))
    if removed in kinds and role not in _TEAM:
        return None
    return Place(is_team=role in _TEAM, is_sitewide=handed_on not in kinds)


def take_seat(result: Result, by: User, network: str) -> Seat | None:
    """Call it inside `changing`. None if there is no seat for them after all."""
    panel = Panel(result.id, joining=by.pk)
    panel.void_if_changed()
    panel.recount()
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


def job_of(seat: Seat) -> Json:
    """The same every time. Write it outside the transaction that took the seat."""
    result = seat.result
    trap = None if seat.trap is None else result.traps[seat.trap]
    return write_job(result.material, lot_of(seat, result).seed, trap)


def give_up(seat: Seat) -> None:
    """Nothing happens to one that is no longer held."""
    with changing(seat.project):
        panel = Panel(seat.result_id)
        if (held := panel.seat(seat.id)) and held.state == State.HELD:
            panel.drop(held, Strike.RETURNED)
            panel.recount()
