from contextlib import suppress

from celery import shared_task

from apps.cells.allowance import forget_networks
from apps.cells.leases import expire, overdue
from apps.hives.database import reconnecting
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects


def expire_leases() -> None:
    with across_projects():
        late = set(overdue().values_list("project", "worker"))
    projects = Project.objects.in_bulk({project for project, _holder in late})
    # One holder to a transaction, since two that each strike several people could deadlock.
    for project, holder in ((projects[each], holder) for each, holder in late if each in projects):
        with suppress(Gone), changing(project):
            expire(project, overdue().filter(worker=holder).select_related("worker"))


@shared_task(name="dispatch.expire")
def sweep() -> None:
    with reconnecting():
        expire_leases()
        forget_networks()
