"""The two ways in which a project begins: from a sentence, or from a folder."""

from collections.abc import Callable
from dataclasses import asdict

from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import Provenance, store_artifacts
from apps.formats.app import App
from apps.formats.files import Files
from apps.gate.results import Check
from apps.hives.models import Hive, Release
from apps.hives.releases import create_release
from apps.projects.access import owned_by
from apps.projects.changes import Refused, changing, create_project
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.projects.text import legible
from apps.releases.forecast import forecast
from apps.releases.publishing import publish_release
from apps.swarm.pipeline import advance


@transaction.atomic
def start_project(*, goal: str, by: User, slug: str | None = None, is_replay: bool = False) -> Project:
    project = create_project(goal=goal, by=by, slug=slug, is_replay=is_replay)
    advance(project)
    return project


def import_app(
    *, files: Files, checks: list[Check], slug: str, by: User, tell: Callable[[str], None] = lambda _sentence: None
) -> Release:
    """Publish files that passed these checks. A new app is open to visitors; an existing one keeps its audience.

    `tell` hears what is about to happen to a live app.
    """
    assert checks and not any(check.stops_import for check in checks)
    plan = legible(App.parse(files).plan)
    if not plan:
        raise Refused(_("This is a library. It has no screen, so there is nothing to publish."))
    project = Project.objects.filter(slug=slug).first() or create_project(goal=plan["summary"][:2000], by=by, slug=slug)
    if not owned_by(by).filter(id=project.id).exists():
        raise Refused(_("Someone else's project has the address “%(slug)s”. Choose another.") % {"slug": slug})
    with changing(project):
        artifacts = store_artifacts(project, files, Provenance(by))
        release = create_release(project, artifacts, [asdict(check) for check in checks])
    with in_projects(project.id):
        audience = project.audience if Hive.objects.filter(kind=Hive.Kind.LIVE).exists() else Project.Audience.VISITOR
    coming = forecast(release)
    if coming.obstacles:
        raise Refused("\n".join(coming.obstacles))
    for sentence in coming.sentences:
        tell(sentence)
    publish_release(release=release, by=by, approved_hash=release.content_hash, audience=audience)
    return release
