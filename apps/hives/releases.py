"""Makes releases, and starts a Hive on one."""

import os
from collections.abc import Iterable

from django.db.models import Max

from apps.beehub.artifacts import digest
from apps.beehub.models import Artifact
from apps.formats.files import Json
from apps.hives import takes
from apps.hives.commits import now_ms, save_commit
from apps.hives.models import Hive, Release
from apps.hives.programs import compiled
from apps.projects.changes import record
from apps.projects.models import Project
from apps.runtime import hive as runtime
from apps.runtime.storage import MemoryStorage
from apps.runtime.takes import entropy_from
from apps.sandbox.engine import engine_hash


def create_release(project: Project, artifacts: Iterable[Artifact], checks: list[Json]) -> Release:
    """Call it inside `changing`, for files that passed these checks."""
    artifacts = list(artifacts)
    release = Release.objects.create(
        project=project,
        number=(Release.objects.aggregate(last=Max("number"))["last"] or 0) + 1,
        content_hash=digest({each.path: each.text for each in artifacts}),
        engine_hash=engine_hash(),
        checks=checks,
    )
    release.artifacts.set(artifacts)
    record(project, "release.created", release=release.number, hash=release.content_hash, engine=release.engine_hash)
    return release


def start_hive(release: Release, kind: str) -> None:
    """An empty Hive, in place of any other of its kind. Call it inside `changing`. It runs no sandbox."""
    Hive.objects.filter(kind=kind).delete()
    hive = Hive.objects.create(project_id=release.project_id, kind=kind, release=release)
    program, seed, now = compiled(release.project_id, release.id).program, takes.seed_for(hive), now_ms()
    work = runtime.Hive(program, MemoryStorage(), counter=0, entropy=entropy_from(seed) if seed else os.urandom)
    work.start_afresh(now)
    save_commit(hive, work.commit())
    if seed:
        takes.keep(hive, {"at": now, "seed": seed})
