"""Writes one collection as a file, or a whole app as a folder. Each is of one moment, and holds up no writer."""

import io
import json
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.formats.files import MAX_FILE_BYTES, Files, Json, of_kinds
from apps.gate.golden import check_golden
from apps.gate.published import PUBLISHED, published_text
from apps.goals.folders import folder_of
from apps.goals.publishing import published_release
from apps.hives.files.access import copy_upload, uploads_in
from apps.hives.identities import id_of
from apps.hives.models import Record
from apps.hives.programs import Compiled, compiled
from apps.hives.storage import DatabaseStorage, snapshot
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.records.collection import Collection, access_collection
from apps.records.files import write_csv, write_json
from apps.releases.history import live_hive
from apps.review.models import Golden
from apps.runtime.files import PERMISSION as FILES

FORMAT = 1
MANIFEST, RUNS = "export.json", "runs.json"

Create = Callable[[str], IO[bytes]]
"""Opens a new file at a path inside the export."""


def data_path(collection: str) -> str:
    return f"data/{collection}.json"


def upload_path(file_id: str) -> str:
    return f"data/files/{file_id}"


def seal_of(files: Files, runs: list[Json]) -> str:
    """A waiting run stands in the middle of the app's code, so it can go on only if neither has been edited."""
    code = of_kinds(files, "plan", "app", "honey", "dance", "contract", "bee")
    return digest([{path: text.splitlines() for path, text in code.items()}, runs])


def _text(file: IO[bytes]) -> io.TextIOWrapper:
    return io.TextIOWrapper(file, "utf-8", newline="")


def export_collection(project: Project, name: str, file: IO[bytes], *, as_csv: bool, by: User) -> None:
    """It leaves the file open."""
    text = _text(file)
    with in_projects(project.id), snapshot():
        collection = access_collection(project, name, by)
        if as_csv:
            write_csv(collection.table, collection.records(), text)
        else:
            write_json(collection.records(), text)
    text.detach()
    with changing(project):
        record(project, "records.exported", actor=by, collection=name)


def _golden_texts(release: Compiled, approved: list[Json]) -> Iterator[str]:
    """As much of each as this release agrees with. After an undo, some were approved on a later one."""
    for golden in approved:
        takes = golden["takes"]
        if not (check := check_golden(release.app, release.program, "export", golden)).passed:
            takes = takes[: check.facts["agreed"]]
        if takes and len(text := json.dumps(golden | {"takes": takes})) <= MAX_FILE_BYTES:
            yield text


def _export_library(project: Project, create: Create) -> list[str]:
    with in_projects(project.id):
        if (release := published_release()) is None:
            raise Refused(_("This library has not been published, so there is nothing to export. Publish it first."))
        files = folder_of(release, project.slug)
    for path, text in files.items():
        with _text(create(path)) as file:
            file.write(text)
    return [_("Exported release %(number)s of the library.") % {"number": release.number}]


def _export(project: Project, create: Create, by: User) -> list[str]:
    """Returns sentences on what it holds."""
    require_owner(by, project)
    if project.is_library:
        return _export_library(project, create)
    with in_projects(project.id), snapshot():
        if (hive := live_hive()) is None:
            raise Refused(_("This app has not been published, so there is nothing to export. Publish it first."))
        release = compiled(project.id, hive.release_id)
        files = hive.release.files()
        approved = list(Golden.objects.order_by("id").values_list("content", flat=True))
        for name in release.app.collections:
            with _text(create(data_path(name))) as file:
                write_json(Collection(project, hive, name).records(), file)
        runs = [{"due": run.due, "state": run.state} for run in DatabaseStorage(hive).runs()]
        if FILES in release.program.bundle["permissions"]:
            records = (each for name in release.app.collections for each in Collection(project, hive, name).records())
            for upload in uploads_in(hive, chain(records, runs)):
                copy_upload(upload, partial(create, upload_path(upload.file_id)))
        unused = Record.objects.filter(hive=hive.id).exclude(collection__in=release.app.collections).count()
        manifest = {
            "format": FORMAT,
            "audience": Project.objects.get(id=project.id).audience,
            "owner": id_of(hive, by),
            "collections": list(release.app.collections),
            "seal": seal_of(files, runs),
            **({"key": hive.key} if "crypto" in release.app.plan.get("permissions", []) else {}),
        }
    files |= {f"golden/approved-{n:03}.json": text for n, text in enumerate(_golden_texts(release, approved), 1)}
    files |= {PUBLISHED: published_text(files), RUNS: json.dumps(runs), MANIFEST: json.dumps(manifest, indent=2)}
    for path, text in files.items():
        with _text(create(path)) as file:
            file.write(text)
    with changing(project):
        record(project, "app.exported", actor=by, release=hive.release.number)
    counts = {"number": hive.release.number, "n": f"{hive.records - unused:,}", "unused": f"{unused:,}"}
    said = [_("Exported release %(number)s. Records: %(n)s.") % counts]
    if unused:
        said.append(_("Records that only an earlier version uses, which stay on this server: %(unused)s.") % counts)
    return said


def export_folder(project: Project, folder: Path, *, by: User) -> list[str]:
    """The folder must be empty."""

    def create(path: str) -> IO[bytes]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        return (folder / path).open("xb")

    return _export(project, create, by)


def export_into(archive: zipfile.ZipFile, folder: str, project: Project, *, by: User) -> None:
    _export(project, lambda path: archive.open(f"{folder}/{path}", "w", force_zip64=True), by)


def export_zip(project: Project, file: IO[bytes], *, by: User) -> None:
    """It unpacks to one folder, named after the app's address."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        export_into(archive, project.slug, project, by=by)
