"""Projects as they appear in a list. A page of any length takes the same few queries."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from apps.dashboard.overview import may_open
from apps.dashboard.standings import with_standings
from apps.dashboard.states import Tally, tallies
from apps.projects.access import Person
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.swarm.steps import Next, next_step

_PHASES = {
    "live": _("Published"),
    "card": _("Being built"),
    "checking": _("Being checked"),
    "closed": _("Taken down"),
    **dict.fromkeys(("idle", "unpinned", "verified"), _("Resting")),
}


@dataclass(frozen=True)
class Tile:
    project: Project
    tally: Tally
    part: str
    next: Next
    may_open: bool

    @property
    def phase(self) -> str:
        waiting = _("Waits for you") if self.part == Membership.Role.OWNER else _("Waits for its owner")
        return str(_PHASES.get(self.next.code, waiting))


def tiles_for(projects: Iterable[Project], viewer: Person) -> list[Tile]:
    """The viewer must be allowed to see them. Fetch them with `select_related("standing")`."""
    found = with_standings(projects)
    ids = [project.id for project in found]
    with in_projects(*ids):
        theirs = Membership.objects.filter(user=viewer.pk) if viewer.pk else Membership.objects.none()
        parts, counted = dict(theirs.values_list("project", "role")), tallies(ids)
    return [
        Tile(
            project,
            counted[project.id],
            part := parts.get(project.id, ""),
            next_step(project.standing.situation, project, part),
            project.standing.is_live and may_open(project, part, viewer),
        )
        for project in found
    ]
