"""The one way to change a project: a transaction that holds its lock, with an entry in its registry."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.text import Truncator, slugify

from apps.accounts.models import User
from apps.formats.files import Json
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.registry.chain import append


class Refused(Exception):
    """The act cannot be done as things stand. The text says why, for the person who asked."""


@contextmanager
def changing(project: Project) -> Iterator[None]:
    with transaction.atomic(), in_projects(project.id):
        Project.objects.select_for_update(no_key=True).values("id").get(id=project.id)
        yield


def record(project: Project, kind: str, *, actor: User | None = None, **facts: Json) -> None:
    """Call it inside `changing`."""
    append(project.id, kind, {"actor": actor.username if actor else None, **facts})


def create_project(*, goal: str, by: User, slug: str | None = None, is_replay: bool = False) -> Project:
    # The random part keeps "anyone with the link" from meaning "anyone who guesses".
    words = [word for word in slugify(goal).split("-") if len(word) > 3]
    slug = slug or f"{'-'.join(words[:2])[:30] or 'app'}-{secrets.token_hex(5)}"
    name = Truncator(" ".join(goal.split())).chars(60)
    with transaction.atomic():
        project = Project.objects.create(slug=slug, name=name, goal=goal, is_replay=is_replay)
        with changing(project):
            Membership.objects.create(project=project, user=by, role=Membership.Role.OWNER)
            record(project, "project.created", actor=by, goal=goal)
    return project
