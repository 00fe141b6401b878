"""An app's page, and what it loads: the sandboxed frame, the bundle and the engine."""

import gzip
import secrets
from functools import cache

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from apps.hives.access import VISITOR_COOKIE, access_app, visitor_from, visitor_signer
from apps.hives.programs import compiled
from apps.projects.scope import in_projects
from apps.projects.text import legible
from apps.sandbox.engine import engine, engine_hash
from apps.sandbox.guest import kernel_image

_A_YEAR = 365 * 24 * 3600


@require_safe
@never_cache
def app_page(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    visitor = visitor_from(request.COOKIES) or secrets.token_hex(16)
    admission = access_app(request.user, visitor, slug, kind)
    hive = admission.hive
    with in_projects(hive.project_id):
        plan = compiled(hive.project_id, hive.release_id).app.plan
    setup = {
        "user": admission.user,
        "hive": hive.id,
        "release": hive.release_id,
        "version": hive.version,
        "socket": f"{request.path}socket/",
        "bundle": reverse(f"{kind}_bundle", args=[slug, hive.release_id]),
        "engine": {part: reverse("engine", args=[engine_hash()[:16], part]) for part in (*engine().binaries, "image")},
        "signIn": reverse("account_login"),
    }
    context = {"project": admission.project, "name": legible(plan["name"]), "kind": kind, "setup": setup}
    response = render(request, "hives/app.html", context)
    cookie = visitor_signer.sign(visitor)
    response.set_cookie(VISITOR_COOKIE, cookie, _A_YEAR, httponly=True, samesite="Lax", secure=request.is_secure())
    return response


def _compressed(request: HttpRequest, content: bytes, content_type: str) -> HttpResponse:
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(gzip.decompress(content), content_type, headers={"Vary": "Accept-Encoding"})
    return HttpResponse(content, content_type, headers={"Content-Encoding": "gzip", "Vary": "Accept-Encoding"})


@require_safe
@never_cache
def bundle(request: HttpRequest, slug: str, kind: str, release: int) -> HttpResponse:
    hive = access_app(request.user, visitor_from(request.COOKIES), slug, kind).hive
    if hive.release_id != release:
        raise Http404
    with in_projects(hive.project_id):
        return _compressed(request, compiled(hive.project_id, release).for_browser, "application/json")


@require_safe
@xframe_options_sameorigin
def frame(request: HttpRequest) -> HttpResponse:
    """The same for every app. It has no origin, and may load only the renderer and the theme."""
    renderer, allowed, theme = (
        request.build_absolute_uri(static(path)) for path in ("hive/frame/", "guest/allowed.js", "hive/frame/theme.css")
    )
    policy = (
        f"sandbox allow-scripts allow-forms; default-src 'none'; script-src {renderer} {allowed}; "
        f"style-src {theme} 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
    )
    response = render(request, "hives/frame.html")
    response["Content-Security-Policy"] = policy
    return response


@cache
def _engine_part(part: str) -> bytes:
    if part != "image":
        return gzip.compress(engine().binaries[part], 6)
    image = kernel_image()
    return gzip.compress(image.entry.to_bytes(4, "little") + image.heap, 6)


@require_safe
@cache_control(public=True, max_age=_A_YEAR, immutable=True)
def engine_part(request: HttpRequest, digest: str, part: str) -> HttpResponse:
    """Browsers run the very modules and memory image that the server does."""
    if digest != engine_hash()[:16] or part not in (*engine().binaries, "image"):
        raise Http404
    return _compressed(
        request, _engine_part(part), "application/octet-stream" if part == "image" else "application/wasm"
    )
