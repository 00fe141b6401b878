"""The live app's records: a list to search, and a form for each one."""

import json
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.beekeeping import data_files, data_undo
from apps.beekeeping.data_forms import RecordForm, seen_in, shown
from apps.formats.text import legible
from apps.hives.files.access import uploads_in
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.offline.exporting import obstacles
from apps.projects.access import owned_by, signed_in
from apps.projects.changes import Refused
from apps.records.changes import Misfit, Stale, add_record, correct_record, remove_record
from apps.records.collection import Collection, collections_of
from apps.releases.amendments import undoable
from apps.runtime.storage import Row

_LONGEST_SEARCH = 200


def _place(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None


@require_safe
def browse(request: HttpRequest, project_id: UUID, name: str | None = None) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    collections = collections_of(project, signed_in(request))
    if name and name not in collections:
        raise Http404
    live = Hive.objects.filter(project=project, kind=Hive.Kind.LIVE).first()
    context: dict[str, Any] = {
        "title": _("Data"),
        "project": project,
        "collections": collections.values(),
        "is_live": live is not None,
        "needs_server": live and obstacles(compiled(project.id, live.release_id)),
    }
    if collection := collections.get(name or next(iter(collections), "")):
        search = legible(request.GET.get("q", "")[:_LONGEST_SEARCH].strip())
        before, after = (_place(request.GET.get(key, "")) for key in ("before", "after"))
        page = collection.page(search, before=before, after=after)
        context |= {
            "collection": collection,
            "count": collection.count(),
            "change": undoable(collection.name).first(),
            "search": search,
            "page": page,
            "table": data_files.tabulated(collection, [(row.added, row.data) for row in page.rows]),
        }
    return render(request, "beekeeping/data.html", context)


def _form_page(
    request: HttpRequest, collection: Collection, form: RecordForm, row: Row | None, status: int
) -> HttpResponse:
    context = {
        "title": _("Correct a record") if row else _("Add a record"),
        "project": collection.project,
        "collection": collection,
        "form": form,
        "id": row and shown(collection.table.columns["id"], row.data["id"]),
        "seen": row and json.dumps(row.data),
        "place": row and row.added,
        "files": list(uploads_in(collection.hive, [row.data])) if row else [],
    }
    return render(request, "beekeeping/data_record.html", context, status=status)


def _done(request: HttpRequest, collection: Collection, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("beekeeping:data_collection", collection.project.id, collection.name)


@require_http_methods(["GET", "POST"])
def add(request: HttpRequest, project_id: UUID, name: str) -> HttpResponse:
    collection = data_files.collection_for(request, project_id, name)
    form = RecordForm(collection.table, {}, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            add_record(collection, form.record, by=signed_in(request))
        except Refused as refusal:
            form.refuse(str(refusal))
        else:
            return _done(request, collection, _("The record was added."))
    return _form_page(request, collection, form, None, 400 if form.is_bound else 200)


@require_http_methods(["GET", "POST"])
def correct(request: HttpRequest, project_id: UUID, name: str, added: int) -> HttpResponse:
    collection, by = data_files.collection_for(request, project_id, name), signed_in(request)
    if (record := seen_in(request.POST)) is None:
        if (row := collection.at(added)) is None:
            raise Http404
        return _form_page(request, collection, RecordForm(collection.table, row.data), row, 200)
    seen = Row(added, record)
    form = RecordForm(collection.table, seen.data, request.POST)
    try:
        if "remove" in request.POST:
            remove_record(collection, seen, by=by)
            return _done(request, collection, _("The record was removed."))
        if form.is_valid():
            correct_record(collection, seen, form.record, by=by)
            return _done(request, collection, _("The record was saved."))
    except Misfit as misfit:
        form.refuse(str(misfit))
    except Stale as stale:
        return _as_it_is_now(request, data_files.collection_for(request, project_id, name), form, seen, stale)
    return _form_page(request, collection, form, seen, 400)


def _as_it_is_now(
    request: HttpRequest, collection: Collection, typed: RecordForm, seen: Row, stale: Stale
) -> HttpResponse:
    if (row := collection.at(seen.added)) is None:
        if "remove" in request.POST:
            return _done(request, collection, _("The record had already been removed."))
        messages.error(request, _("That record has been removed since you opened it, so nothing was saved."))
        return _form_page(request, collection, typed, seen, 409)
    messages.error(request, str(stale))
    form = RecordForm(collection.table, row.data)
    form.carry_over(typed)
    return _form_page(request, collection, form, row, 409)


urls = [
    path("data/", browse, name="data"),
    path("one-file/", data_files.download_one_file, name="data_one_file"),
    path("download/", data_files.download_app, name="data_download"),
    path("data/<str:name>/", browse, name="data_collection"),
    path("data/<str:name>/add/", add, name="data_add"),
    path("data/<str:name>/export/", data_files.download_collection, name="data_export"),
    path("data/<str:name>/import/", data_files.upload, name="data_import"),
    path("data/<str:name>/changes/", data_undo.changes, name="data_changes"),
    path("data/<str:name>/changes/<int:change>/", data_undo.undo, name="data_undo"),
    path("data/<str:name>/record/<int:added>/", correct, name="data_record"),
    path("data/<str:name>/record/<int:added>/files/<slug:file_id>/", data_files.download_file, name="data_file"),
]
