"""Keeps each project's Standing in step. A change marks its project stale, and a sweep or a reader catches up."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from django.db.models import Func, IntegerField, Q, QuerySet
from django.utils import timezone

from apps.autopilot.models import Autopilot
from apps.cells.models import Answer
from apps.dashboard.models import Standing
from apps.formats.app import App
from apps.formats.files import Json, of_kinds
from apps.formats.text import legible
from apps.projects.announcements import SITE_GROUP, announce
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.projects.scope import in_projects, prepared, prepared_update
from apps.review.plans import last_approved
from apps.swarm.progress import Progress
from config.prepared import Update


@prepared
def _halted() -> QuerySet[Autopilot, str]:
    return Autopilot.objects.filter(is_on=True).exclude(stop="").values_list("stop", flat=True)


@prepared
def _contributors() -> QuerySet[Answer, int]:
    count = Func("by", template="COUNT(DISTINCT %(expressions)s)", output_field=IntegerField())
    return Answer.objects.order_by().values_list(count, flat=True)


@prepared
def _standings_at(project_id: UUID, situation: str) -> QuerySet[Standing]:
    return Standing.objects.filter(project=project_id, situation=situation)


@prepared_update
def _mark_fresh(project_id: UUID, surveyed: datetime) -> Update:
    """A late survey may have replaced a newer one, so this can also make it stale again."""
    return Project.objects.filter(id=project_id), {"is_stale": ~Q(changed=surveyed)}


def situation_of(progress: Progress) -> str:
    """With what the pipeline cannot know: that Autopilot has stopped. The project must be in scope."""
    return "halted" if progress.situation == "card" and _halted() else progress.situation


def _summary(progress: Progress) -> str:
    if progress.live:
        files = dict(progress.live.artifacts.filter(path="plan.json").values_list("path", "text"))
    else:
        files = of_kinds(approved.files, "plan") if (approved := last_approved()) else {}
    return str(legible(App.parse(files).plan.get("summary", "")))


def _survey(project: Project) -> tuple[str, dict[str, Json]]:
    progress = Progress(project)
    return situation_of(progress), {
        "is_live": progress.live is not None,
        "summary": _summary(progress),
        "cells": progress.cells.total(),
        "done": progress.done.total(),
        "answers": progress.pastes,
        "contributors": _contributors()[0],
    }


def take_stock(project: Project) -> None:
    """It reads before it locks, since on SQLite every app waits for that lock. A change meanwhile leaves it stale."""
    with suppress(Gone, Project.DoesNotExist), in_projects(project.id):
        project.refresh_from_db()
        situation, facts = _survey(project)
        with changing(project):
            if standing := next(iter(_standings_at(project.id, situation)), None):
                vars(standing).update(facts)
                standing.save(update_fields=facts)
            else:
                standing = Standing(project=project, situation=situation, since=timezone.now(), **facts)
                standing.save()
            _mark_fresh(project.id, project.changed)
            announce(SITE_GROUP)
        project.is_stale, project.standing = False, standing


def catch_up(projects: QuerySet[Project], most: int, seconds: float = math.inf) -> None:
    """For a query that will filter or count by standing."""
    deadline = time.monotonic() + seconds
    for project in projects.filter(is_stale=True).order_by("changed")[:most]:
        take_stock(project)
        if time.monotonic() > deadline:
            return


def with_standings(projects: Iterable[Project]) -> list[Project]:
    """One page of a list, each with an up-to-date `standing`. Fetch them with `select_related("standing")`."""
    found = list(projects)
    for project in found:
        if project.is_stale:
            take_stock(project)
    return [project for project in found if not project.is_stale]
