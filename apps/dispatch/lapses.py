"""Ends the leases that have run out.

A strike locks its person's allowance and their network's, and a claim locks the asker's. A transaction that locked two
people could deadlock, so each holder gets one of their own.
"""

from contextlib import suppress
from uuid import UUID

from apps.cells.leases import expire, overdue
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects


def expire_leases(project_id: UUID | None = None) -> None:
    """Of one project, or of all. Call it outside any transaction."""
    with in_projects(project_id) if project_id else across_projects():
        late = set(overdue().values_list("project", "worker"))
    projects = Project.objects.in_bulk({project for project, _holder in late})
    for project, holder in ((projects[each], holder) for each, holder in late if each in projects):
        with suppress(Gone), changing(project):
            expire(project, overdue().filter(worker=holder).select_related("worker"))
