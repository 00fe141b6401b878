"""An app's page, and what it loads: the sandboxed frame, the bundle and the engine."""

import gzip
import secrets
from functools import cache
from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from apps.formats.files import Json
from apps.formats.text import legible
from apps.hives.access import (
    VISITOR_COOKIE,
    Admission,
    Persona,
    look_at_app,
    roles_within,
    visitor_from,
    visitor_signer,
)
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.projects.scope import in_projects
from apps.runtime.files import PERMISSION as FILES
from apps.sandbox.engine import engine, engine_hash
from apps.sandbox.guest import kernel_image
from config.middleware import POLICY

_A_YEAR = 365 * 24 * 3600
_ROLE_NAMES = {"visitor": _("Visitor"), "signedIn": _("Signed in"), "member": _("Member"), "owner": _("Owner")}


def engine_urls() -> dict[str, str]:
    return {part: reverse("engine", args=[engine_hash()[:16], part]) for part in (*engine().binaries, "image")}


def _shell(request: HttpRequest, admission: Admission, persona: Persona | None = None) -> dict[str, Json]:
    """What the page around an app needs."""
    hive, slug = admission.hive, admission.project.slug
    with in_projects(hive.project_id):
        plan = compiled(hive.project_id, hive.release_id).app.plan
    setup = {
        "user": admission.user,
        "hive": hive.id,
        "release": hive.release_id,
        "version": hive.version,
        "socket": f"{reverse(hive.kind, args=[slug])}socket/",
        "bundle": reverse(f"{hive.kind}_bundle", args=[slug, hive.release_id]),
        "engine": engine_urls(),
        "signIn": reverse("account_login"),
    }
    app = {"name": legible(plan["name"]), "permissions": plan.get("permissions", [])}
    if FILES in app["permissions"]:
        address = reverse(f"{hive.kind}_upload", args=[slug])
        setup["files"] = {"address": address, "token": get_token(request), "persona": persona and persona._asdict()}
    return app | {"project": admission.project, "kind": hive.kind, "setup": setup}


def _may_ask_for_changes(admission: Admission) -> bool:
    """An imported app has no Scout to ask. No Skill wrote any of its files."""
    with in_projects(admission.project.id):
        return admission.user["role"] == "owner" and admission.hive.release.artifacts.exclude(skill="").exists()


@require_safe
@never_cache
def app_page(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    visitor = visitor_from(request.COOKIES) or secrets.token_hex(16)
    admission = look_at_app(request.user, visitor, slug, kind)
    response = render(
        request, "hives/app.html", _shell(request, admission) | {"may_ask": _may_ask_for_changes(admission)}
    )
    cookie, secure = visitor_signer.sign(visitor), settings.SESSION_COOKIE_SECURE or request.is_secure()
    response.set_cookie(VISITOR_COOKIE, cookie, _A_YEAR, httponly=True, samesite="Lax", secure=secure)
    return response


@require_safe
@never_cache
@xframe_options_sameorigin
def pane(request: HttpRequest, slug: str, name: str, role: str) -> HttpResponse:
    """The preview as a persona, for a page of this site to show beside another."""
    persona = Persona(name, role)
    admission = look_at_app(request.user, None, slug, Hive.Kind.PREVIEW, persona)
    context = _shell(request, admission, persona)
    context["setup"]["socket"] += f"?{urlencode(persona._asdict())}"
    context["setup"]["signIn"] = reverse("pane", args=[slug, name, "signedIn"])
    roles = [(each, _ROLE_NAMES[each]) for each in roles_within(admission.real_user)]
    response = render(request, "hives/pane.html", context | {"persona": persona, "roles": roles})
    response["Content-Security-Policy"] = POLICY.replace("frame-ancestors 'none'", "frame-ancestors 'self'")
    return response


def _compressed(request: HttpRequest, content: bytes, content_type: str) -> HttpResponse:
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(gzip.decompress(content), content_type, headers={"Vary": "Accept-Encoding"})
    return HttpResponse(content, content_type, headers={"Content-Encoding": "gzip", "Vary": "Accept-Encoding"})


@require_safe
@never_cache
def bundle(request: HttpRequest, slug: str, kind: str, release: int) -> HttpResponse:
    hive = look_at_app(request.user, visitor_from(request.COOKIES), slug, kind).hive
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
        f"sandbox allow-scripts allow-forms allow-modals; default-src 'none'; script-src {renderer} {allowed}; "
        f"style-src {theme} 'unsafe-inline'; img-src data: blob:; form-action 'none'; base-uri 'none'; "
        "frame-ancestors 'self'"
    )
    response = render(request, "hives/frame.html")
    response["Content-Security-Policy"] = policy
    return response


@cache
def packed_engine_part(part: str) -> bytes:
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
        request, packed_engine_part(part), "application/octet-stream" if part == "image" else "application/wasm"
    )
