"""The one way to change a project: a transaction that holds its lock, with an entry in its registry."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from uuid import UUID

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from django.utils.text import slugify

from apps.accounts.models import User
from apps.formats.files import Json
from apps.formats.text import shortened
from apps.projects.access import require_owner
from apps.projects.announcements import SITE_GROUP, announce, door_group, project_group
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.registry.chain import append, append_to_site
from apps.registry.models import Entry
from config.prepared import Update, prepared, prepared_update

_Move = tuple[str, str]
_moves: ContextVar[dict[UUID, list[_Move]]] = ContextVar("moves")


class Refused(Exception):
    """The act cannot be done as things stand. The text says why, for the person who asked."""


class TooOften(Refused):
    """It has been tried too many times, and may work later."""


class Gone(Http404):
    """The project was deleted while this was waiting to change it."""


@prepared
def _lock(project_id: UUID) -> QuerySet[Project, bool]:
    locked = Project.objects.select_for_update(no_key=True).filter(id=project_id)
    return locked.order_by().values_list("is_stale", flat=True)


@contextmanager
def changing(project: Project) -> Iterator[None]:
    with transaction.atomic(), in_projects(project.id):
        if not _lock(project.id):
            raise Gone
        around, moves = _moves.get({}), list[_Move]()
        token = _moves.set(around | {project.id: moves})
        try:
            yield
        finally:
            _moves.reset(token)
        # A block that fails takes its moves with it, even if the one around it goes on.
        if project.id in around:
            around[project.id] += moves
        elif moves:
            _record_moves(project.id, moves)


def _record_moves(project_id: UUID, moves: list[_Move]) -> None:
    states = defaultdict(list)
    for cell, state in moves:
        states[cell].append(state)
    append(project_id, "cells.moved", states)


def record_move(project_id: UUID, cell: str, state: str) -> None:
    """Call it inside `changing`, which ends with one entry for all the moves of cells."""
    _moves.get()[project_id].append((cell, state))


@prepared_update
def _mark_changed(project_id: UUID, now: datetime) -> Update:
    return Project.objects.filter(id=project_id), {"changed": now, "is_stale": True}


def touch(project_id: UUID) -> None:
    """Says that what the project's pages show may have changed."""
    _mark_changed(project_id, timezone.now())
    announce(project_group(project_id))


def record(project: Project, kind: str, *, actor: User | None = None, **facts: Json) -> None:
    """Call it inside `changing`. People appear by number, so that a deleted account leaves no name behind."""
    append(project.id, kind, {"actor": actor.pk if actor else None, **facts})
    touch(project.id)


def listing_for(owner: User) -> Project.Listing:
    """What a project becomes when its owner wants it public. The operator's own need nobody's agreement."""
    return Project.Listing.PUBLIC if owner.runs_site else Project.Listing.REQUESTED


def create_project(
    *, goal: str, by: User, slug: str | None = None, is_replay: bool = False, is_public: bool = False
) -> Project:
    # The random part keeps "anyone with the link" from meaning "anyone who guesses".
    words = [word for word in slugify(goal).split("-") if len(word) > 3]
    slug = slug or f"{'-'.join(words[:2])[:30] or 'app'}-{secrets.token_hex(5)}"
    name = shortened(" ".join(goal.split()), 60)
    listing = listing_for(by) if is_public else Project.Listing.PRIVATE
    with transaction.atomic():
        project = Project.objects.create(slug=slug, name=name, goal=goal, is_replay=is_replay, listing=listing)
        with changing(project):
            Membership.objects.create(project=project, user=by, role=Membership.Role.OWNER)
            record(project, "project.created", actor=by, goal=goal, listing=listing.value, replay=is_replay)
    return project


def delete_project(*, project: Project, by: User) -> None:
    """With its apps, their data and its registry. Copies that others have made are theirs, and stay."""
    with changing(project):
        require_owner(by, project)
        # A running app adds rows under its Hive's lock, and would deadlock with their deletion or outlive it.
        list(apps.get_model("hives", "Hive").objects.select_for_update().order_by("id").values("id"))
        Entry.objects.filter(chain=project.id).delete()
        Project.objects.filter(id=project.id).delete()
        append_to_site("project.deleted", {"project": str(project.id)})
        announce(door_group(project.id), "door")
        announce(project_group(project.id))
        announce(SITE_GROUP)
