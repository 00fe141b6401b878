"""What an owner does to Autopilot."""

from django.utils import timezone

from apps.accounts.models import User
from apps.autopilot.models import Autopilot
from apps.cells.leases import end_leases_of_volunteers
from apps.formats.files import Json
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import require_owner
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.projects.vault import seal

Kind = Decision.Kind


def _afresh(by: User) -> dict[str, Json]:
    now = timezone.now()
    return {"by": by, "is_on": True, "started": now, "due": now, "setbacks": [], "stop": "", "detail": ""}


def set_up(*, project: Project, by: User, address: str, key: str, reason: str = "", **chosen: Json) -> None:
    """Saves the settings and starts. With no key, the stored one is kept only if the address is the same."""
    require_owner(by, project)
    with changing(project):
        Autopilot.objects.exclude(address=address).update(sealed_key="")
        fields = {"address": address, **chosen, **_afresh(by)}
        pilot, _created = Autopilot.objects.update_or_create(project=project, defaults=fields)
        end_leases_of_volunteers()
        if key:
            Autopilot.objects.update(sealed_key=seal(pilot, key))
        budget = {"tokens": pilot.token_budget, "money": str(pilot.money_budget) if pilot.prices else None}
        decide(
            project, Kind.AUTOPILOT_SET_UP, pilot.service, by=by, reason=reason, models=pilot.role_models, budget=budget
        )


def go_on(*, project: Project, by: User, reason: str = "") -> None:
    require_owner(by, project)
    with changing(project):
        if Autopilot.objects.update(**_afresh(by)):
            end_leases_of_volunteers()
            decide(project, Kind.AUTOPILOT_RESUMED, "", by=by, reason=reason)


def pause(*, project: Project, by: User, reason: str = "") -> None:
    """A call under way ends within a second or so."""
    require_owner(by, project)
    with changing(project):
        if Autopilot.objects.filter(is_on=True).update(is_on=False):
            decide(project, Kind.AUTOPILOT_PAUSED, "", by=by, reason=reason)


def remove(*, project: Project, by: User, reason: str = "") -> None:
    """Forgets the settings and the key. What was spent stays on record."""
    require_owner(by, project)
    with changing(project):
        if Autopilot.objects.all().delete()[0]:
            decide(project, Kind.AUTOPILOT_REMOVED, "", by=by, reason=reason)
