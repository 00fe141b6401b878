"""The owner's recent changes to a collection, and undoing one after a preview."""

from collections.abc import Collection as Sized
from itertools import islice
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.beekeeping.data_files import PREVIEWED, collection_for, compared
from apps.projects.access import signed_in
from apps.projects.changes import Refused
from apps.records.changes import Edit
from apps.records.collection import PAGE, Collection
from apps.records.undoing import access_amendment, forget_amendment, preview_undo, undo_amendment
from apps.releases.amendments import undoable
from apps.releases.models import Amendment


@require_safe
def changes(request: HttpRequest, project_id: UUID, name: str) -> HttpResponse:
    collection = collection_for(request, project_id, name)
    context = {
        "title": _("Your recent changes"),
        "project": collection.project,
        "collection": collection,
        "page": Paginator(undoable(name), PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "beekeeping/data_changes.html", context)


def _sample(collection: Collection, edits: Sized[Edit]) -> dict[str, Any]:
    shown = [compared(collection, now and now.data, after) for now, after in islice(edits, PREVIEWED)]
    return {"count": len(edits), "shown": shown, "more": len(edits) - len(shown)}


def _act(request: HttpRequest, collection: Collection, amendment: Amendment) -> str:
    if "forget" in request.POST:
        forget_amendment(collection, amendment, by=signed_in(request))
        return _("That change can no longer be undone.")
    done, left = undo_amendment(collection, amendment, by=signed_in(request), ticket=request.POST.get("ticket", ""))
    said = _("Undone. Records put back: %(done)s. Left as they are: %(left)s.") if left else _("The change was undone.")
    return said % {"done": f"{done:,}", "left": f"{left:,}"}


@require_http_methods(["GET", "POST"])
def undo(request: HttpRequest, project_id: UUID, name: str, change: int) -> HttpResponse:
    collection = collection_for(request, project_id, name)
    amendment = access_amendment(collection, change)
    if request.method == "POST":
        try:
            messages.success(request, _act(request, collection, amendment))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect("beekeeping:data_undo", project_id, name, change)
        return redirect("beekeeping:data_collection", project_id, name)
    context = {
        "title": _("Undo a change"),
        "project": collection.project,
        "collection": collection,
        "change": amendment,
    }
    try:
        preview = preview_undo(collection, amendment)
    except Refused as refusal:
        context["obstacle"] = str(refusal)
    else:
        ready, changed = (_sample(collection, each.values()) for each in (preview.ready, preview.changed))
        context |= {"undo": preview, "ready": ready, "changed": changed}
    return render(request, "beekeeping/data_undo.html", context)
