"""Only the page around an app calls these."""

from contextlib import suppress
from datetime import timedelta

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.attempts import Limit
from apps.formats.files import Json, parse_json
from apps.hives.access import Admission, Persona, access_app, look_at_app, visitor_from
from apps.hives.files.access import access_upload, as_attachment, bundle_of
from apps.hives.files.uploading import add_upload
from apps.projects.changes import Refused, TooOften
from apps.projects.scope import in_projects

UPLOADS = Limit("upload", 100, timedelta(minutes=1), people=3)


def _admit(request: HttpRequest, slug: str, kind: str, *, to_act: bool = False) -> Admission:
    persona = Persona(request.GET["name"], request.GET.get("role", "")) if "name" in request.GET else None
    return (access_app if to_act else look_at_app)(request.user, visitor_from(request.COOKIES), slug, kind, persona)


@require_POST
def upload(request: HttpRequest, slug: str, kind: str) -> JsonResponse:
    seen = _admit(request, slug, kind)
    with in_projects(seen.project.id):
        # First, so that an app which has no such page keeps no trace of whoever asked for it.
        bundle_of(seen.hive)
        admission = _admit(request, slug, kind, to_act=True)
        try:
            if not UPLOADS.allows(request):
                raise TooOften(_("Too many files were sent in the last minute. Wait a moment, and try again."))
            if (file := request.FILES.get("file")) is None:
                raise Refused(_("No file arrived. Choose one, and try again."))
            # Browsers escape the quotation marks in a part's own name, and nothing can undo that.
            added = add_upload(admission.hive, admission.user, request.POST.get("name") or file.name or "", file)
        except Refused as refusal:
            return JsonResponse({"error": str(refusal)}, status=429 if isinstance(refusal, TooOften) else 400)
    return JsonResponse(added.honey, status=201)


def _page_state(request: HttpRequest) -> Json:
    """It is in a header because it may hold a code to join with, and proxies log addresses."""
    with suppress(ValueError):
        if isinstance(page := parse_json(request.headers.get("Waggle-Page", "")), dict):
            return page
    return {}


@require_safe
@never_cache
def download(request: HttpRequest, slug: str, kind: str, file_id: str) -> HttpResponseBase:
    """With `?view`, it gives a picture at the size for screens, and nothing that is not a picture."""
    admission, for_screen = _admit(request, slug, kind), "view" in request.GET
    with in_projects(admission.project.id):
        found = access_upload(admission.hive, admission.user, file_id, _page_state(request))
    return as_attachment(found, for_screen=for_screen)
