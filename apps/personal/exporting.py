"""Writes all that the site holds of one person as a zip file. docs/your-data.md lists its contents."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import partial
from typing import IO
from uuid import UUID

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.translation import gettext as _

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from apps.cells.parts import working_files
from apps.formats.files import Json, of_kinds
from apps.formats.text import legible
from apps.guards.access import history_of
from apps.hives.access import may_open
from apps.hives.files.access import copy_upload, uploads_in
from apps.hives.files.models import Upload
from apps.hives.models import Hive, Identity, Notification
from apps.hives.storage import snapshot
from apps.nectar.access import all_of
from apps.personal.holdings import Holdings
from apps.personal.sections import OF_THE_PROJECT, PROFILE, SECTIONS, Section
from apps.projects.access import owned_by, role_in, signed_in, visible_to
from apps.projects.changes import TooOften
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects
from apps.records.downloads import download
from apps.records.exporting import export_into
from apps.releases.history import live_hive
from apps.runtime.storage import to_person

EXPORTS = Limit("export", 10, timedelta(hours=1), people=5)
_PROJECT = ("name", "slug", "goal", "audience", "listing", "is_taken_down", "notice", "created", "repository")


def download_account(request: HttpRequest) -> StreamingHttpResponse:
    """The caller makes sure that it is they who ask."""
    if not EXPORTS.allows(request):
        raise TooOften(_("Your data has been downloaded too many times in the last hour. Try again later."))
    return download("waggle-data.zip", "application/zip", partial(export_account, signed_in(request)))


def export_account(person: User, file: IO[bytes]) -> None:
    """It leaves the file open."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("profile.json", _json({name: getattr(person, name) for name in PROFILE}))
        for name, section in SECTIONS.items():
            with across_projects():
                _write_list(archive, f"{name}.json", _rows(section, person))
        archive.writestr("guarding.json", _json(history_of(person)))
        archive.writestr("nectar.json", _json(all_of(person)))
        for project in owned_by(person):
            _write_project(archive, project, person)
        for hive, ids in _apps_used(person).items():
            _write_app(archive, hive, ids, person)


def _json(value: Json) -> bytes:
    """Half a surrogate pair has no UTF-8, and comes out as its JSON escape."""
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2).encode(errors="backslashreplace")


def _write_list(archive: zipfile.ZipFile, path: str, items: Iterable[Json]) -> None:
    with archive.open(path, "w", force_zip64=True) as file:
        file.write(b"[")
        for index, item in enumerate(items):
            file.write((b",\n" if index else b"\n") + _json(item))
        file.write(b"\n]\n")


def _rows(section: Section, person: User) -> Iterator[Json]:
    rows = apps.get_model(section.model)._default_manager.filter(**{section.link: person}).order_by("pk")
    if not section.guarded:
        yield from rows.values(*section.fields).iterator()
        return
    seen: set[UUID] = set(visible_to(person).filter(id__in=rows.values("project")).values_list("id", flat=True))
    for row in rows.values("project", *section.fields, *section.guarded).iterator(100):
        shown = (*section.guarded, *section.fields) if row["project"] in seen else section.fields
        yield {name.replace(OF_THE_PROJECT, "project").split("__")[-1]: row[name] for name in shown}


def _write_project(archive: zipfile.ZipFile, project: Project, owner: User) -> None:
    folder = f"projects/{project.slug}"
    archive.writestr(f"{folder}/project.json", _json({name: getattr(project, name) for name in _PROJECT}))
    with in_projects(project.id):
        plan, is_live = of_kinds(working_files(), "plan", "example"), live_hive() is not None
    for path, text in plan.items():
        archive.writestr(f"{folder}/{path}", legible(text))
    if is_live or project.published:
        export_into(archive, f"{folder}/{'library' if project.is_library else 'app'}", project, by=owner)


def _apps_used(person: User) -> dict[Hive, set[str]]:
    """Their ids in each. An app of their own is here too, for its notifications."""
    found = defaultdict(set)
    with across_projects():
        for identity in Identity.objects.filter(account=person).select_related("hive__project").order_by("id"):
            found[identity.hive].add(identity.user_id)
    return found


def _write_app(archive: zipfile.ZipFile, hive: Hive, ids: set[str], person: User) -> None:
    project, role = hive.project, role_in(person, hive.project)
    if not may_open({"role": role}, project, hive.kind):
        return
    with in_projects(project.id), snapshot():
        shelves = Holdings(hive, frozenset(ids)).shelves
        records = {name: [row.data for row in shelf.readable(role)] for name, shelf in shelves.items()}
        told = Notification.objects.filter(hive=hive, to__in=[to_person(each) for each in ids]).order_by("id")
        notifications = [{"at": each.at, "message": each.body["message"]} for each in told]
        own = Upload.objects.filter(hive=hive, by__in=ids)
        for upload in {*own, *uploads_in(hive, records.values())}:
            copy_upload(upload, partial(archive.open, f"apps/{project.slug}/{upload.file_id}/{upload.name}", "w"))
    content = {"ids": sorted(ids), "records": records, "notifications": notifications}
    archive.writestr(f"apps/{project.slug}.json", _json(content))
