"""A library has no Hive. Publishing one of its releases is what lets people download it."""

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.hives.models import Release
from apps.projects.access import listed, require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.projects.scope import prepared


@prepared
def _published() -> QuerySet[Release]:
    return Release.objects.filter(number=F("project__published")).defer("checks")


def published_release() -> Release | None:
    """Of the library in scope."""
    return next(iter(_published()), None)


def publish_library(*, release: Release, by: User, approved_hash: str, reason: str = "") -> None:
    project = release.project
    require_owner(by, project)
    if release.content_hash != approved_hash:
        raise Refused(_("The library has changed since you opened this page. Look at it again before you publish."))
    with changing(project):
        if Project.objects.filter(id=project.id).exclude(published=release.number).update(published=release.number):
            is_listed = listed().filter(id=project.id).exists()
            record(project, "release.live", release=release.number, hash=release.content_hash, listed=is_listed)
            decide(project, Decision.Kind.RELEASE_PUBLISHED, approved_hash, by=by, reason=reason)
