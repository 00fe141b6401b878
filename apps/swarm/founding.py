"""The ways in which a project begins: from a sentence, from a folder, or as a prepared library."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from apps.beehub.artifacts import Provenance, digest, store_artifacts
from apps.cells.parts import adopt
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.formats.text import legible
from apps.gate.results import Check
from apps.goals.splits import ask_scout
from apps.goals.tree import root_of
from apps.hives.models import Release
from apps.hives.releases import create_release
from apps.projects.access import owned_by
from apps.projects.changes import Refused, changing, create_project, record
from apps.projects.models import Project
from apps.releases.forecast import forecast
from apps.releases.history import live_hive
from apps.releases.publishing import publish_release
from apps.review.models import Golden
from apps.swarm.pipeline import advance
from apps.swarm.planting import faults_in, plant

STARTS = Limit("start", 100, timedelta(hours=1))
TOO_MANY_STARTS = gettext_lazy("Too many projects have been started from here within the hour. Try again later.")


@transaction.atomic
def start_project(
    *,
    goal: str,
    by: User,
    slug: str | None = None,
    is_replay: bool = False,
    is_public: bool = False,
    is_library: bool = False,
    repository: str = "",
    base_branch: str = "",
) -> Project:
    project = create_project(goal=goal, by=by, slug=slug, is_replay=is_replay, is_public=is_public)
    with changing(project):
        if repository:
            project.repository, project.base_branch = repository, base_branch or "main"
            project.save(update_fields=["repository", "base_branch"])
            record(project, "repository.set", actor=by, address=repository, base=project.base_branch)
        elif is_library:
            project.is_library = True
            project.save(update_fields=["is_library"])
            ask_scout(root_of(project))
        advance(project)
    return project


@transaction.atomic
def launch_library(
    *,
    name: str,
    goal: str,
    by: User,
    slug: str | None = None,
    is_public: bool = False,
    is_replay: bool = False,
    files: Files,
    features: Sequence[Json] = (),
) -> Project:
    """A library whose first split is in place, with what `files` hold: Honey, contracts, calls, and perhaps tests.

    A feature is `{title, goal}` with one of: `bees`, the names of its contracts; `features`, its own split; or
    `examples`, the names of its calls, if it is left to a Scout (or with `small`, to an Architect). With no features,
    the library is one. Raises Refused, having changed nothing, if these do not fit together.
    """
    whole = {"title": name, "goal": goal} | (
        {"features": features} if features else {"bees": list(App.parse(files).contracts)}
    )
    if faults := list(islice(faults_in(whole, files), 5)):
        raise Refused("\n".join(faults))
    if slug and Project.objects.filter(slug=slug).exists():
        raise Refused(_("A project has the address “%(slug)s” already. Choose another.") % {"slug": slug})
    project = create_project(goal=goal, by=by, slug=slug, is_replay=is_replay, is_public=is_public)
    project.name, project.is_library = name, True
    project.save(update_fields=["name", "is_library"])
    with changing(project):
        adopt(project, files, Provenance(by))
        record(project, "project.launched", actor=by, hash=digest(files))
        record(project, "cells.inherited", cells=[cell.label for cell in plant(project, whole, files)])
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
    if project.is_library:
        raise Refused(_("A library has the address “%(slug)s”. Choose another.") % {"slug": slug})
    if project.repository:
        raise Refused(_("A repository's project has the address “%(slug)s”. Choose another.") % {"slug": slug})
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
