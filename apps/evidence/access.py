"""How much of a project's registry, and which of its releases' files, a person who may see it is given."""

from enum import Enum, auto

from apps.audit.readers import Readers
from apps.projects.access import TEAM, Person, Role, listed, part_in
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.review.suites import judged_by_hidden_tests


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
        return Given.NONE if judged_by_hidden_tests().exists() else Given.LIVE
