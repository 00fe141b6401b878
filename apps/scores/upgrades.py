"""Puts a newer version of a reused Bee before each owner who has an older one, until they take it or decline."""

from contextlib import suppress

from django.db.models import Exists, F, OuterRef, QuerySet

from apps.accounts.models import User
from apps.catalogue.access import sound_versions
from apps.catalogue.models import Use
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.changes import Gone, changing, touch
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.review.approvals import already_moved_on
from apps.scores.models import Offer


def open_offers() -> QuerySet[Offer]:
    return Offer.objects.filter(is_declined=False, use__end="").order_by("id")


def offer_all() -> None:
    with across_projects():
        newest = OuterRef("version__item__current")
        # An owner who has gone back from a version has said what they think of it.
        had = Use.objects.filter(project=OuterRef("project"), bee=OuterRef("bee"), version=newest)
        behind = Use.objects.filter(end="", version__item__current__number__gt=F("version__number"))
        behind = behind.filter(Exists(sound_versions().filter(id=newest)), ~Exists(had))
        due = set(behind.values_list("project", "id", "version__item__current"))
        made = set(Offer.objects.values_list("project", "use", "version"))
        waiting = set(open_offers().values_list("project", "use", "version"))
    for project, use, version in (due - made) | (waiting - due):
        with suppress(Gone), changing(Project(id=project)):
            if (project, use, version) in due:
                Offer.objects.get_or_create(project_id=project, use_id=use, version_id=version)
            else:
                open_offers().filter(use=use, version=version).delete()
            touch(project)


def decline_upgrade(*, project: Project, by: User, bee: str, version: int, reason: str = "") -> None:
    """The version can still be taken later, and the next one is offered afresh."""
    with changing(project):
        if not open_offers().filter(use__bee=bee, version__number=version).update(is_declined=True):
            raise already_moved_on()
        decide(project, Decision.Kind.UPGRADE_DECLINED, bee, by=by, reason=reason, version=version)
