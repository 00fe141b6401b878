"""Records as files: downloads, and an import with its preview."""

import re
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.beekeeping.data_forms import ImportForm, shown
from apps.formats.files import Json
from apps.formats.text import legible
from apps.hives.files.access import as_attachment
from apps.offline.exporting import as_download
from apps.projects.access import owned_by, signed_in
from apps.projects.changes import Refused
from apps.records.changes import Stale
from apps.records.collection import Collection, access_collection
from apps.records.columns import ABSENT
from apps.records.downloads import download
from apps.records.exporting import export_collection, export_zip
from apps.records.files import MOST_FAULTS, BadFile
from apps.records.importing import MOST_BYTES, Preview, import_records, preview_import
from apps.runtime.values import same

# A random id says little to a person, so it is shortened, and its column comes last.
_MADE_ID = re.compile(r"\b([0-9a-f]{6})[0-9a-f]{18}\b")
_LONGEST_CELL, _MOST_COLUMNS, PREVIEWED = 80, 12, 10


def collection_for(request: HttpRequest, project_id: UUID, name: str) -> Collection:
    return access_collection(get_object_or_404(owned_by(request.user), id=project_id), name, signed_in(request))


def _brief(text: str) -> str:
    return Truncator(_MADE_ID.sub(r"\1…", text[: _LONGEST_CELL * 4])).chars(_LONGEST_CELL)


def tabulated(collection: Collection, records: Sequence[tuple[int | None, Json]]) -> dict[str, Any]:
    """For data_table.html. Each record comes with its place, if it can be opened."""
    columns = list(collection.table.columns.values())[:_MOST_COLUMNS]
    if any(_MADE_ID.fullmatch(record["id"]) for _added, record in records):
        columns.append(columns.pop(0))
    labels = [legible(column.label) for column in columns]
    rows = []
    for added, record in records:
        values = collection.table.values(record)
        cells = [_brief(shown(column, values[column.name])) for column in columns]
        rows.append((added, list(zip(labels, cells, strict=True))))
    return {"labels": labels, "rows": rows}


@require_safe
def download_file(request: HttpRequest, project_id: UUID, name: str, added: int, file_id: str) -> HttpResponseBase:
    return as_attachment(collection_for(request, project_id, name).file_at(added, file_id))


@require_POST
def download_collection(request: HttpRequest, project_id: UUID, name: str) -> HttpResponseBase:
    project, as_csv = collection_for(request, project_id, name).project, request.POST.get("format") == "csv"
    return download(
        f"{name}.csv" if as_csv else f"{name}.json",
        "text/csv; charset=utf-8" if as_csv else "application/json",
        lambda file: export_collection(project, name, file, as_csv=as_csv, by=signed_in(request)),
    )


@require_POST
def download_app(request: HttpRequest, project_id: UUID) -> HttpResponseBase:
    project, by = get_object_or_404(owned_by(request.user), id=project_id), signed_in(request)
    try:
        return download(f"{project.slug}.zip", "application/zip", lambda file: export_zip(project, file, by=by))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("beekeeping:data", project.id)


@require_POST
def download_one_file(request: HttpRequest, project_id: UUID) -> HttpResponseBase:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    try:
        return as_download(project, by=signed_in(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("beekeeping:data", project.id)


def _differences(collection: Collection, before: Json, after: Json) -> list[tuple[str, str, str]]:
    was, now = collection.table.values(before), collection.table.values(after)
    return [
        (legible(column.label), _brief(shown(column, was[name])), _brief(shown(column, now[name])))
        for name, column in collection.table.columns.items()
        if (was[name] is not now[name] if ABSENT in (was[name], now[name]) else not same(was[name], now[name]))
    ]


def compared(collection: Collection, before: Json, after: Json) -> tuple[str, str, Sequence[tuple[str, Any, Any]]]:
    """For data_differences.html. None on either side means that there is no record."""
    record = before or after
    name = _brief(legible(record["id"]))
    if before and after:
        return name, "", _differences(collection, before, after)
    [(_place, cells)] = tabulated(collection, [(None, record)])["rows"]
    lines = [(label, before and cell, after and cell) for label, cell in cells if cell and cell != name]
    return name, _("would be removed") if before else _("would come back"), lines


def _described(collection: Collection, preview: Preview) -> dict[str, Any]:
    return {
        "preview": preview,
        "previewed": PREVIEWED,
        "table": tabulated(collection, [(None, record) for record in preview.added[:PREVIEWED]]),
        "replacements": [compared(collection, before.data, after) for before, after in preview.replaced[:PREVIEWED]],
    }


def _outcome(request: HttpRequest, collection: Collection, form: ImportForm) -> dict[str, Any] | None:
    """What to show, or None once the records are in."""
    if not form.is_valid():
        return {"faults": [error for errors in form.errors.values() for error in errors]}
    content, note = form.cleaned_data["file"].read(MOST_BYTES + 1), ""
    try:
        if ticket := request.POST.get("ticket"):
            try:
                done = import_records(collection, content, form.notation, ticket, by=signed_in(request))
            except Stale as stale:
                collection, note = collection_for(request, collection.project.id, collection.name), str(stale)
            else:
                counts = {"added": f"{len(done.added):,}", "replaced": f"{len(done.replaced):,}"}
                messages.success(request, _("Imported: %(added)s added, %(replaced)s replaced.") % counts)
                return None
        return _described(collection, preview_import(collection, content, form.notation)) | {"note": note}
    except (BadFile, Refused) as refusal:
        return {"faults": legible(list(refusal.args)), "may_be_more": len(refusal.args) == MOST_FAULTS}


@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, project_id: UUID, name: str) -> HttpResponse:
    collection, is_sent = collection_for(request, project_id, name), request.method == "POST"
    form = ImportForm(request.POST if is_sent else None, request.FILES or None, label_suffix="")
    outcome = _outcome(request, collection, form) if is_sent else {}
    # htmx swaps in only the outcome, which leaves the chosen file in the form for the second step.
    is_htmx = "HX-Request" in request.headers
    if outcome is None:
        address = reverse("beekeeping:data_collection", args=[project_id, name])
        return HttpResponse(headers={"HX-Redirect": address}) if is_htmx else redirect(address)
    context = {
        "title": _("Import records"),
        "project": collection.project,
        "collection": collection,
        "form": form,
        "headings": legible(", ".join(collection.table.columns)),
    }
    status = 400 if "faults" in outcome and not is_htmx else 200
    return render(request, "beekeeping/data_import.html", context | outcome, status=status)
