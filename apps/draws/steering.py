"""What the owner or the operator decides about the dealing of work. `turn` is the project's, as they last saw it."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.chance import beacon, boosts, seeds
from apps.draws.urns import keep, refill, urn_of
from apps.governance.decisions import steer
from apps.governance.models import Decision
from apps.projects.access import listed
from apps.projects.changes import Refused, changing
from apps.projects.models import Project

Kind = Decision.Kind


class Source(NamedTuple):
    """Where a project's draws come from."""

    has_beacon: bool
    round: int | None
    """The beacon's round that the next draw uses."""
    awaited: int | None
    due: datetime | None
    """When the awaited round is published."""


def source_of(project: Project) -> Source:
    urn = urn_of(project.id)
    in_use = next((chain["round"] for chain in urn.chains[:1] if chain["signature"]), None)
    return Source(urn.has_beacon, in_use, urn.awaited, beacon.time_of(urn.awaited) if urn.awaited else None)


def set_paused(*, project: Project, by: User, turn: int, paused: bool, reason: str) -> None:
    """Answers and verdicts that are under way are still taken."""
    with changing(project):
        steer(project, Kind.PAUSED if paused else Kind.RESUMED, "", by=by, turn=turn, reason=reason)
        if not Project.objects.filter(id=project.id, is_paused=not paused).update(is_paused=paused):
            raise Refused(_("The project is paused already.") if paused else _("The project is not paused."))
    project.is_paused = paused


def boost(*, project: Project, by: User, turn: int, branch: str, title: str, factor: int, reason: str) -> None:
    """The caller has found the branch, and its title."""
    with changing(project):
        urn, now = urn_of(project.id), timezone.now()
        until, present = boosts.end_of(now), boosts.in_force(urn.boosts, now).get(branch, 1)
        steer(project, Kind.BOOSTED, title, by=by, turn=turn, reason=reason, feature=branch, factor=factor, until=until)
        if factor not in boosts.FACTORS:
            raise Refused(_("Choose a boost of 1, 2 or 3."))
        if factor == present == 1:
            raise Refused(_("That feature has no boost to end."))
        if factor > 1 and present == boosts.MOST:
            raise Refused(_("That feature is boosted as far as it can be. End its boosts, or wait until one runs out."))
        urn.boosts = boosts.with_boost(urn.boosts, boosts.Boost(branch=branch, factor=factor, until=until))
        keep(urn)


def set_beacon(*, project: Project, by: User, turn: int, on: bool, reason: str) -> None:
    """Turning it off changes no seed that is fixed already."""
    with changing(project):
        urn, entry = urn_of(project.id), steer(project, Kind.BEACON_SET, "", by=by, turn=turn, reason=reason, on=on)
        if urn.has_beacon == on:
            raise Refused(_("Draws use the beacon already.") if on else _("The beacon is off already."))
        urn.has_beacon = on
        if on:
            _require_beacon(project)
            seeds.call_round(urn.chains, entry.at)
            refill(urn)
        keep(urn)


def _require_beacon(project: Project) -> None:
    if not listed().filter(id=project.id).exists():
        raise Refused(_("Only a public project can draw from the beacon."))
    if not settings.BEACON_RELAYS:
        raise Refused(_("This site has no way to reach the beacon. Ask whoever runs it to set WAGGLE_BEACON_RELAYS."))
