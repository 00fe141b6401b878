import re

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.catalogue.describing import described, version_at
from apps.catalogue.models import Item
from apps.catalogue.search import MAX_QUERY_LENGTH, MOST_FOUND, search
from apps.catalogue.trying import box_for
from apps.formats.text import legible


def _number(text: str) -> int:
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else 0


@require_safe
def catalogue(request: HttpRequest) -> HttpResponse:
    words, honey = (legible(request.GET.get(name, "")[:MAX_QUERY_LENGTH].strip()) for name in ("q", "honey"))
    kind, before = request.GET.get("kind", ""), _number(request.GET.get("before", ""))
    kind = kind if kind in Item.Kind.values else ""
    found = search(words, kind, honey, MOST_FOUND + 1, before)
    items = found[:MOST_FOUND]
    asked = {"words": words, "kind": kind, "honey": honey, "before": before, "longest": MAX_QUERY_LENGTH}
    older = items[-1].id if len(found) > MOST_FOUND and not words else None
    return render(request, "catalogue/index.html", asked | {"items": items, "older": older})


@require_safe
def item(request: HttpRequest, slug: str, item_kind: str, item: str) -> HttpResponse:
    if not (number := _number(wanted := request.GET.get("version", ""))) and wanted:
        raise Http404
    version = version_at(slug, item_kind, item, number)
    box = box_for(version) if item_kind == Item.Kind.BEE else None
    return render(request, "catalogue/item.html", described(version) | {"box": box})
