"""The live app's own page, frame, guest and devices in one file. Only the socket has a stand-in."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import resolve, reverse
from django.utils.http import content_disposition_header
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.files import Json, digest
from apps.formats.text import legible
from apps.hives.commits import now_ms
from apps.hives.programs import Compiled, compiled
from apps.hives.storage import DatabaseStorage, snapshot
from apps.hives.views import engine_urls, packed_engine_part
from apps.offline.inlining import data_address, inlined
from apps.offline.needs import reasons_for_a_server
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.releases.history import live_hive
from apps.runtime.audience import Audience, Viewer
from apps.runtime.hive import Hive
from apps.runtime.storage import MemoryStorage, Records
from apps.sandbox.engine import HERE as SANDBOX

_VISITOR = {"id": "0" * 24, "name": "", "role": "visitor"}
_PACKED = "application/gzip"
_MOST_REASONS = 5
_CLOSED = "default-src 'none'; style-src data: 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'"


def obstacles(release: Compiled) -> list[str]:
    return list(legible(list(reasons_for_a_server(release.app, release.program.bundle))[:_MOST_REASONS]))


def file_of_folder(release: Compiled) -> bytes:
    """Its feeds show its seeds."""
    if release.app.is_library:
        raise Refused(_("This is a library, which has no page to open. Name an app."))
    seeded = MemoryStorage()
    work = Hive(release.program, seeded, counter=0)
    work.start_afresh(now_ms())
    seeded.save(work.commit())
    return _file(release, _feeds(release, seeded), release.app.plan["name"])


def file_of_project(project: Project, *, by: User) -> bytes:
    require_owner(by, project)
    with in_projects(project.id), snapshot():
        if (hive := live_hive()) is None:
            raise Refused(_("This app has not been published, so there is nothing to export. Publish it first."))
        release, number = compiled(project.id, hive.release_id), hive.release.number
        feeds = _feeds(release, DatabaseStorage(hive))
    content = _file(release, feeds, str(project.id))
    with changing(project):
        record(project, "app.exported", actor=by, release=number)
    return content


def as_download(project: Project, *, by: User) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{project.slug}.html")}
    return HttpResponse(file_of_project(project, by=by), headers=headers)


def _feeds(release: Compiled, records: Records) -> Json:
    """What the server would first send to a visitor. It refuses an app for which that would not be enough."""
    if reasons := obstacles(release):
        cause = _("This app cannot work as one file, because it needs a server:")
        cure = _("Share its address instead, or change it to work only in the browser.")
        raise Refused("\n".join([cause, *reasons, cure]))
    audience = Audience(release.program.bundle)
    audience.watch(Viewer(_VISITOR, ""), {}, 0)
    audience.refresh(records, now_ms())
    [(_viewer, update)] = audience.take_updates()
    return update["feeds"]


def _words() -> bytes:
    request = HttpRequest()
    request.method = "GET"
    return bytes(resolve(reverse("words")).func(request).content)


def _licences() -> str:
    """The file is a copy of the engine, and these ask to go with every copy."""
    found = sorted((SANDBOX / "vendor").glob("*.LICENSE"))
    return "".join(f"<!-- This file includes {path.stem}.\n\n{path.read_text('utf-8')}-->\n" for path in found)


def _file(release: Compiled, feeds: Json, identity: str) -> bytes:
    """`identity` names what the browser keeps, so that a later export of the same app finds it."""
    setup = {
        "user": _VISITOR,
        "hive": f"file-{digest(identity)[:16]}",
        "feeds": feeds,
        "bundle": data_address(release.for_browser, _PACKED),
        "engine": {part: data_address(packed_engine_part(part), _PACKED) for part in engine_urls()},
    }
    # It cannot be secret in a file. But no app can hold a hash of itself.
    nonce, language = digest(setup)[:32], {"LANGUAGE_CODE": get_language()}
    policy = f"{_CLOSED}; script-src 'nonce-{nonce}'"
    frame = inlined(render_to_string("hives/frame.html", language), policy=policy, nonce=nonce, served={}, instead={})
    plan = release.app.plan
    context = {"name": legible(plan["name"]), "permissions": plan.get("permissions", []), "setup": setup}
    page = inlined(
        render_to_string("hives/offline.html", language | context),
        policy=f"{policy} 'wasm-unsafe-eval'; connect-src data:; frame-src data:; worker-src data:",
        nonce=nonce,
        served={
            reverse("frame"): data_address(frame, "text/html"),
            reverse("words"): data_address(_words(), "text/javascript"),
        },
        instead={"hive/connection.js": "hive/alone.js"},
    )
    return (page + _licences()).encode()
