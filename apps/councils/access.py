"""Who may read a run, and who may answer its turns. Missing and forbidden look the same."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from apps.councils.models import Run
from apps.projects.access import TEAM, Person, Role, access_project, part_in
from apps.projects.models import Project
from apps.projects.scope import in_projects


def runs_for(user: Person, project: Project) -> QuerySet[Run]:
    """Of a project that they may see."""
    part = part_in(user, project)
    circles = [Run.Readers.PROJECT]
    circles += [Run.Readers.TEAM] if part in TEAM else []
    circles += [Run.Readers.OWNER] if part == Role.OWNER else []
    with in_projects(project.id):
        return Run.objects.filter(readers__in=circles).select_related("project")


def access_run(user: Person, slug: str, run_id: int) -> Run:
    return get_object_or_404(runs_for(user, access_project(user, slug)), id=run_id)


def may_speak(user: Person, run: Run) -> bool:
    """No gate checks a turn, so it is not for volunteers."""
    parts = [Role.OWNER] if run.readers == Run.Readers.OWNER else [Role.OWNER, Role.MEMBER]
    return part_in(user, run.project) in parts and not run.project.is_taken_down
