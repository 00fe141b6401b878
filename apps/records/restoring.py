"""Publishes a folder, with its data if it is an export. docs/data.md says what carries over, and why.

The new Hive has a salt of its own, so that nobody here gets the id of someone on the other server.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from django.utils.translation import gettext as _
from jsonschema import Draft202012Validator

from apps.accounts.models import User
from apps.formats.app import App
from apps.formats.files import Files, Json
from apps.formats.honey import STRING
from apps.formats.honey import record as shape
from apps.formats.uploads import FILE_ID, MEGABYTE, files_in, tidy_name
from apps.gate.results import Check
from apps.hives.commits import now_ms, save_commit
from apps.hives.files.models import Upload
from apps.hives.files.uploading import restored, save_restored
from apps.hives.identities import enrol
from apps.hives.models import Hive, Release, new_key
from apps.hives.programs import Compiled, compiled
from apps.hives.quotas import quotas
from apps.projects.changes import Refused, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.records.changes import require_room
from apps.records.exporting import FORMAT, MANIFEST, RUNS, data_path, seal_of, upload_path
from apps.records.files import BadFile, decoded, read_json
from apps.records.importing import require_fitting
from apps.releases.history import live_hive
from apps.runtime import hive as runtime
from apps.runtime.files import PERMISSION as FILES
from apps.runtime.storage import Change, MemoryStorage, Row, Run
from apps.swarm.founding import import_app

_MANIFEST_SHAPE = shape(
    format={"const": FORMAT},
    audience={"enum": Project.Audience.values},
    owner={"type": "string", "pattern": "^[0-9a-f]{24}$"},
    collections={"type": "array", "items": STRING},
    seal=STRING,
)
_MANIFEST_SHAPE["properties"]["key"] = {"type": "string", "pattern": r"^[0-9a-f]{64}\Z"}
_FILE_SHAPE = Draft202012Validator(shape(name=STRING, type={"type": "string", "pattern": r"^[a-z./-]{1,100}\Z"}))
_RUNS_SHAPE = {"type": "array", "items": shape(due={"type": ["integer", "null"]}, state={"type": "object"})}


@dataclass
class _Export:
    audience: str
    owner: str
    records: dict[str, list[Json]]
    runs: list[Json]
    is_sealed: bool
    key: str
    uploads: list[Upload] = field(default_factory=list)
    missing_files: int = 0

    @property
    def count(self) -> int:
        return sum(map(len, self.records.values()))


def _content(folder: Path, path: str) -> bytes:
    if not (folder / path).resolve().is_relative_to(folder.resolve()):
        raise Refused(_("%(path)s is a link to a file outside the app. Copy the file in instead.") % {"path": path})
    try:
        return (folder / path).read_bytes()
    except OSError as error:
        message = _("%(path)s cannot be read: %(cause)s. Copy the whole folder again.")
        raise Refused(message % {"path": path, "cause": error.strerror}) from None


def _document(folder: Path, path: str, schema: Json) -> Json:
    try:
        if Draft202012Validator(schema).is_valid(document := json.loads(_content(folder, path))):
            return document
    except (ValueError, RecursionError):
        pass
    message = _("%(path)s is damaged, or from a newer Waggle. Export the app again, or update Waggle here.")
    raise Refused(message % {"path": path})


def _records(folder: Path, release: Compiled, name: str) -> list[Json]:
    try:
        reading = read_json(decoded(_content(folder, data_path(name))))
        require_fitting(release, name, reading, list(reading.rows.items()))
    except BadFile as bad:
        raise Refused("\n".join(f"{data_path(name)}: {fault}" for fault in bad.args)) from None
    return list(reading.rows.values())


def _read_export(folder: Path, files: Files) -> _Export:
    manifest, runs = _document(folder, MANIFEST, _MANIFEST_SHAPE), _document(folder, RUNS, _RUNS_SHAPE)
    release = Compiled(App.parse(files), 0)
    if gone := [name for name in manifest["collections"] if name not in release.app.collections]:
        message = _("The export has records in “%(name)s”, and its app no longer does. Restore it unedited first.")
        raise Refused(message % {"name": gone[0]})
    records = {name: _records(folder, release, name) for name in manifest["collections"]}
    is_sealed, key = manifest["seal"] == seal_of(files, runs), manifest.get("key") or new_key()
    export = _Export(manifest["audience"], manifest["owner"], records, runs, is_sealed, key)
    require_room(0, export.count)
    if len(runs) > quotas().waiting_runs:
        message = _("The export has %(n)s actions under way. Raise WAGGLE_QUOTA_WAITING_RUNS to make room for them.")
        raise Refused(message % {"n": f"{len(runs):,}"})
    if FILES in release.app.plan.get("permissions", []):
        export.uploads = list(_uploads(folder, export))
    return export


def _uploads(folder: Path, export: _Export) -> Iterator[Upload]:
    held = {each["id"]: each for each in files_in([export.records, export.runs if export.is_sealed else []])}
    if sum(each["size"] for each in held.values()) > quotas().file_megabytes * MEGABYTE:
        raise Refused(_("The export has more files than an app may keep. Raise WAGGLE_QUOTA_FILE_MEGABYTES."))
    for file_id, file in held.items():
        path = upload_path(file_id)
        is_sound = re.fullmatch(FILE_ID, file_id) and _FILE_SHAPE.is_valid(file)
        # A record that the owner imported may name a file which had already gone.
        if is_sound and not (folder / path).exists():
            export.missing_files += 1
            continue
        if (
            not is_sound
            or file["name"] != tidy_name(file["name"])
            or len(content := _content(folder, path)) != file["size"]
        ):
            raise Refused(_("%(path)s does not match its record. Export the app again.") % {"path": path})
        yield restored(file, content)


def _start_hive(export: _Export, by: User, release: Release) -> None:
    project = release.project
    hive = Hive.objects.create(project=project, kind=Hive.Kind.LIVE, release=release, key=export.key)
    program = compiled(project.id, release.id).program
    # An id may be part of a longer text, such as a record's own id or what a run waits for.
    text = json.dumps([export.records, export.runs if export.is_sealed else []])
    records, runs = json.loads(text.replace(export.owner, enrol(hive, by)))
    work = runtime.Hive(program, MemoryStorage(), counter=0)
    for name in program.bundle["collections"]:
        if name not in records:
            work.plant(name)
    for name, dance in program.dances.items():
        if "schedule" in dance and not export.is_sealed:
            work.schedule(name, now_ms())
    commit = work.commit()
    for name, each in records.items():
        commit.changes += (Change(name, None, Row(*row)) for row in enumerate(each, commit.counter + 1))
        commit.counter += len(each)
    for number, run in enumerate(runs, commit.counter + 1):
        keys = frozenset[str]() if "schedule" in run["state"] else program.keys_of(run["state"])
        commit.runs[number] = Run(number, run["state"], run["due"], keys)
    commit.counter += len(runs)
    save_commit(hive, commit)
    for upload in export.uploads:
        save_restored(hive, upload)
    record(project, "app.restored", actor=by, records=export.count, runs=len(runs))


def _account(export: _Export, by: User) -> Iterator[str]:
    waiting = sum("schedule" not in run["state"] for run in export.runs)
    yield _("Records restored: %(n)s.") % {"n": f"{export.count:,}"}
    if export.missing_files:
        message = _("Files that records name but that are not in the folder, and will not open: %(n)s.")
        yield message % {"n": f"{export.missing_files:,}"}
    if waiting and export.is_sealed:
        yield _("Actions under way, which carry on: %(n)s. Any that are overdue run at once.") % {"n": f"{waiting:,}"}
    elif waiting:
        message = _("Actions under way, which were left out because the folder has been edited: %(n)s.")
        yield message % {"n": f"{waiting:,}"}
    yield _("Who may open it, as before: %(who)s.") % {"who": Project.Audience(export.audience).label}
    message = _(
        "What was the owner's own in the app now belongs to “%(name)s”. Everyone else starts as a new person: their "
        "records are kept and belong to nobody here, so only Beekeeping shows the private ones."
    )
    yield message % {"name": by.username}


def _is_live(slug: str) -> bool:
    with in_projects(*Project.objects.filter(slug=slug).values_list("id", flat=True)):
        return live_hive() is not None


def import_folder(
    *, folder: Path, files: Files, checks: list[Check], slug: str, by: User, tell: Callable[[str], None]
) -> Release:
    """`files` are the folder's, and passed these checks. A live app's own data is never replaced or added to."""
    publish = partial(import_app, files=files, checks=checks, slug=slug, by=by, tell=tell)
    if not (folder / MANIFEST).exists():
        if (folder / RUNS).exists() and (folder / "data").is_dir():
            message = _("The folder has data but no %(path)s. Copy that in, or remove data/ to publish only the app.")
            raise Refused(message % {"path": MANIFEST})
        return publish()
    if _is_live(slug):
        release = publish()
        message = _(
            "The live app keeps its own records, and those in the folder were not loaded. To restore them, choose a "
            "new --slug. To add some, import a file from data/ on the app's Data page in Beekeeping."
        )
        tell(message)
        return release
    export = _read_export(folder, files)
    release = publish(audience=export.audience, start=partial(_start_hive, export, by))
    for sentence in _account(export, by):
        tell(sentence)
    return release
