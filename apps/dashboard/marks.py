"""A mark stands for what a live page shows: when it differs from the page's own, the page is out of date.

Take it before reading what it stands for, so that a change in between leaves the page with an old mark.
"""

from django.db.models import Count, Max, Q
from django.utils.crypto import salted_hmac

from apps.dashboard.workers import held_cells
from apps.nectar.access import paid_through
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects


def _mark(*facts: object) -> str:
    return salted_hmac("waggle.mark", repr(facts), algorithm="sha256").hexdigest()[:16]


def project_mark(project: Project) -> str:
    """Leases are counted because one runs out without anything being written."""
    with in_projects(project.id):
        return _mark(project.id, project.changed, held_cells().count(), paid_through(project.id))


def site_mark() -> str:
    facts = Project.objects.aggregate(Max("changed"), all=Count("id"), stale=Count("id", filter=Q(is_stale=True)))
    with across_projects():
        return _mark(facts, held_cells().count())
