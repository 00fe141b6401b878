"""How much of a project's registry, and which of its releases' files, a person who may see it is given."""

from enum import Enum, auto

from apps.audit.readers import Readers
from apps.cells.models import Cell
from apps.projects.access import TEAM, Person, Role, listed, part_in
from apps.projects.models import Project
from apps.projects.scope import in_projects


class Given(Enum):
    """Whose files go into an export. They include the tests that Builders are not shown."""

    NONE = auto()
    LIVE = auto()
    PUBLISHED = auto()


def reader_for(person: Person, project: Project) -> Readers:
    part = part_in(person, project)
    return Readers.OWNER if part == Role.OWNER else Readers.MEMBERS if part in TEAM else Readers.PUBLIC


def files_for(person: Person, project: Project) -> Given:
    """Others get what they could copy, and not even that while a Builder has work that hidden tests will judge."""
    if part_in(person, project) == Role.OWNER:
        return Given.PUBLISHED
    # Copying an app takes an account, and downloading a published library does not.
    if not ((person.is_authenticated or project.published) and listed().filter(id=project.id).exists()):
        return Given.NONE
    with in_projects(project.id):
        judged = Cell.objects.filter(kind__in=[Cell.Kind.TESTS, Cell.Kind.BEE, Cell.Kind.REPAIR])
        is_building = judged.exclude(status__in=[Cell.Status.DONE, Cell.Status.DROPPED]).exists()
    return Given.NONE if is_building else Given.LIVE
