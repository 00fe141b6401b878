"""Who may bridge, and what they are given. Call these with the project in scope."""

import json
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.works import CELL, RELEASE, Work, changing_something
from apps.formats.files import Files
from apps.hives.models import Release
from apps.projects.access import Person, Role, part_in, worked_on_by
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.receipts.bylines import Author, authors
from apps.receipts.models import Receipt
from apps.registry.models import Body
from apps.repositories.models import RepositoryCell
from apps.review.suites import sealed_bees


class Listed(NamedTuple):
    work: Work
    receipt: Receipt | None


class Contents(NamedTuple):
    files: Files
    authors: list[Author]
    models: list[str]


def bridged_by(person: Person) -> QuerySet[Project]:
    """A volunteer came unasked, and has no say over the project's repository."""
    return worked_on_by(person).filter(memberships__user=person.pk, memberships__role__in=(Role.OWNER, Role.MEMBER))


def _bodies(project: Project, *kinds: str) -> QuerySet[Body]:
    return Body.objects.filter(entry__chain=project.id, entry__kind__in=kinds).order_by("entry__number")


def _releases_before(project: Project, number: int) -> QuerySet[Body]:
    return _bodies(project, RELEASE).filter(entry__number__lt=number)


def _works(bodies: QuerySet[Body]) -> list[Work]:
    rows = bodies.values_list("entry__number", "entry__kind", "text")
    return list(changing_something(Work(number, kind, json.loads(text)) for number, kind, text in rows))


def _kinds_for(person: User, project: Project) -> tuple[str, ...]:
    """A release holds the tests that Builders are not shown, so only the owner gets one."""
    return (CELL, RELEASE) if part_in(person, project) == Role.OWNER else (CELL,)


def works_of(project: Project) -> list[Work]:
    """From the registry, as the audit reads them."""
    return _works(_bodies(project, CELL, RELEASE))


def works_for(person: User, project: Project) -> list[Work]:
    return _works(_bodies(project, *_kinds_for(person, project)))


def access_work(person: User, project: Project, number: int) -> Work:
    """Whether a release changes something depends on the one before it."""
    found = _works(_bodies(project, *_kinds_for(person, project)).filter(entry__number=number))
    if found and found[0].is_release:
        before = _works(_releases_before(project, number).reverse()[:1])
        found = list(changing_something([*before, *found]))[len(before) :]
    if not found:
        raise Http404
    return found[0]


def with_receipts(works: list[Work]) -> list[Listed]:
    receipts = {each.work: each for each in Receipt.objects.select_related("by").defer("signature")}
    return [Listed(work, receipts.get(work.number)) for work in works]


def files_of(work: Work) -> Files:
    if work.is_release:
        return Release.objects.defer("checks").get(number=work.facts["release"]).files()
    files = RepositoryCell.objects.only("files").get(entry=work.number).files
    return {path: text for path, text in files.items() if text is not None}


def contents_of(project: Project, work: Work) -> Contents:
    """A release's authors are those of the files that no earlier one had.

    An agent may hold the owner's key. A commit must hold the whole release, so one with sealed tests is kept back.
    """
    files = files_of(work)
    if not work.is_release:
        return Contents(files, authors(work.facts["authors"]), work.facts["models"])
    if sealed_bees(files):
        message = _("%(work)s holds hidden tests that may still judge a Builder. Bridge it when the building is done.")
        raise Refused(message % {"work": work})
    earlier = [each.facts["release"] for each in _works(_releases_before(project, work.number))]
    seen = Release.objects.filter(number__in=earlier, artifacts__isnull=False).values("artifacts")
    new = Release.objects.defer("checks").get(number=work.facts["release"]).artifacts.exclude(id__in=seen)
    rows = list(new.order_by("id").values_list("contributor", "model"))
    models = list(dict.fromkeys(model for _person, model in rows if model))
    return Contents(files, authors(person for person, _model in rows), models)
