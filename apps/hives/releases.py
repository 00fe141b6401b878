"""Makes releases, and moves a Hive from one to the next without losing its records."""

from collections.abc import Iterable
from itertools import islice

from django.db.models import Max
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.beehub.models import Artifact
from apps.formats.files import Json
from apps.formats.flow import reach
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.hives.commits import Conflict, now_ms, save_commit
from apps.hives.models import Hive, Release
from apps.hives.programs import compiled
from apps.hives.storage import DatabaseStorage
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.runtime import hive as runtime
from apps.runtime.program import Program
from apps.runtime.storage import Commit, MemoryStorage
from apps.sandbox.engine import engine_hash

_ATTEMPTS = 20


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
    work = runtime.Hive(compiled(release.project_id, release.id).program, MemoryStorage(), counter=0)
    work.start_afresh(now_ms())
    save_commit(hive, work.commit())


def publish_release(*, release: Release, by: User, approved_hash: str, audience: str) -> None:
    """Make the release live. The hash ties the approval to what the owner saw."""
    project = release.project
    require_owner(by, project)
    if release.content_hash != approved_hash:
        raise Refused(_("The app has changed since you opened this page. Look at it again before you publish."))
    for _attempt in range(_ATTEMPTS):
        with in_projects(project.id):
            hive = Hive.objects.filter(kind=Hive.Kind.LIVE).first()
            commit = _prepare_switch(hive, release) if hive else None
        try:
            with changing(project):
                if hive and commit:
                    hive.release = release
                    save_commit(hive, commit)
                elif Hive.objects.filter(kind=Hive.Kind.LIVE).exists():
                    continue
                else:
                    start_hive(release, Hive.Kind.LIVE)
                Project.objects.filter(id=project.id).update(audience=audience)
                decide(project, Decision.Kind.RELEASE_PUBLISHED, approved_hash, by=by)
                return
        except Conflict:
            continue
    raise Refused(_("The app is too busy to change just now. Try again in a moment."))


def _prepare_switch(hive: Hive, release: Release) -> Commit:
    """Ends the waiting runs whose Dances change, under the rules that they began with, and starts what is new."""
    old, new = (compiled(hive.project_id, each).program for each in (hive.release_id, release.id))
    storage, now = DatabaseStorage(hive), now_ms()
    _require_records_fit(storage, old, new)
    work = runtime.Hive(old, storage, counter=hive.counter)
    scheduled = set()
    for run in storage.runs():
        dance = run.state.get("schedule") or run.state["dance"]
        if _definition(old, dance) != _definition(new, dance):
            work.terminate(run, "release", now)
        elif "schedule" in run.state:
            scheduled.add(dance)
    ended = work.commit()
    work = runtime.Hive(new, storage, counter=ended.counter)
    for collection in new.bundle["collections"].keys() - old.bundle["collections"].keys():
        if not any(storage.scan(collection, None, newest_first=False)):
            work.plant(collection)
    for name, dance in new.dances.items():
        if "schedule" in dance and name not in scheduled:
            work.schedule(name, now)
    begun = work.commit()
    return Commit(begun.counter, ended.changes + begun.changes, ended.runs | begun.runs, ended.messages, ended.traces)


def _definition(program: Program, dance: str) -> Json:
    calls = {name: [step.get("alias") for step in each["steps"].values()] for name, each in program.dances.items()}
    return {name: program.dances.get(name) for name in reach(calls, [dance])}


def _require_records_fit(storage: DatabaseStorage, old: Program, new: Program) -> None:
    if all(old.bundle[key] == new.bundle[key] for key in ("types", "collections")):
        return
    for collection, honey in new.bundle["collections"].items():
        rows = storage.scan(collection, None, newest_first=False)
        while payloads := [row.data for row in islice(rows, 100)]:
            if error := next(filter(None, new.guest.call("check", type=honey, payloads=payloads)["errors"]), None):
                message = _(
                    "What is stored in “%(name)s” would not fit the new version: %(cause)s Nothing was changed. "
                    "Keep the old fields, and make new ones optional."
                )
                raise Refused(message % {"name": collection, "cause": error["message"]})
