"""The two ways in which a project begins: from a sentence, or from a folder."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from apps.beehub.artifacts import Provenance, store_artifacts
from apps.formats.app import App
from apps.formats.files import Files, of_kinds
from apps.gate.results import Check
from apps.hives.models import Release
from apps.hives.releases import create_release
from apps.projects.access import owned_by
from apps.projects.changes import Refused, changing, create_project
from apps.projects.models import Project
from apps.projects.text import legible
from apps.releases.forecast import forecast
from apps.releases.history import live_hive
from apps.releases.publishing import publish_release
from apps.review.models import Golden
from apps.swarm.pipeline import advance

STARTS = Limit("start", 100, timedelta(hours=1))
TOO_MANY_STARTS = gettext_lazy("Too many projects have been started from here within the hour. Try again later.")


@transaction.atomic
def start_project(
    *, goal: str, by: User, slug: str | None = None, is_replay: bool = False, is_public: bool = False
) -> Project:
    project = create_project(goal=goal, by=by, slug=slug, is_replay=is_replay, is_public=is_public)
    advance(project)
    return project


def import_app(
    *,
    files: Files,
    checks: list[Check],
    slug: str,
    by: User,
    tell: Callable[[str], None] = lambda _sentence: None,
    audience: str = Project.Audience.VISITOR,
    start: Callable[[Release], None] | None = None,
) -> Release:
    """Publish files that passed these checks. A new app gets this audience; a live one keeps its own.

    `tell` hears what is about to happen to a live app. `start` makes a new app's Hive, in place of an empty one.
    """
    assert checks and not any(check.stops_import for check in checks)
    app = App.parse(files)
    if not (plan := legible(app.plan)):
        raise Refused(_("This is a library. It has no screen, so there is nothing to publish."))
    project = Project.objects.filter(slug=slug).first() or create_project(goal=plan["summary"][:2000], by=by, slug=slug)
    if not owned_by(by).filter(id=project.id).exists():
        raise Refused(_("Someone else's project has the address “%(slug)s”. Choose another.") % {"slug": slug})
    golden = of_kinds(files, "golden")
    with changing(project):
        artifacts = store_artifacts(
            project, {path: files[path] for path in files if path not in golden}, Provenance(by)
        )
        release = create_release(project, artifacts, [asdict(check) for check in checks])
        if live_hive():
            if start:
                raise Refused(_("An app is already live at “%(slug)s”. Choose another address.") % {"slug": slug})
            audience = project.audience
    coming = forecast(release)
    if coming.obstacles:
        raise Refused("\n".join(coming.obstacles))
    for sentence in coming.sentences:
        tell(sentence)
    # A switch runs the sandbox, so it cannot be in a transaction. A start must be, to go live with its audience.
    with changing(project) if start else nullcontext():
        if start:
            start(release)
        publish_release(release=release, by=by, approved_hash=release.content_hash, audience=audience)
    _keep_approved(release, app)
    return release


def _keep_approved(release: Release, app: App) -> None:
    """Golden files belong to the project and not to a release, so that later versions are held to them."""
    with changing(release.project):
        kept = list(Golden.objects.values_list("content", flat=True))
        for content in app.all("golden").values():
            if content not in kept:
                Golden.objects.create(project=release.project, approved_on=release.content_hash, content=content)
