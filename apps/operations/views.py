import sys

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views import defaults
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from apps.operations.metrics import exposition
from apps.operations.room import require_room
from apps.projects.models import Project
from config.outages import is_outage


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    Project.objects.exists()
    require_room()
    return HttpResponse("ok\n", content_type="text/plain")


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        raise Http404
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls it while it handles the exception, and logs that afterwards. It must read no database."""
    if not is_outage(sys.exception()):
        return defaults.server_error(request)
    message = _(
        "Waggle cannot reach its database just now, or its disk is full. Try again in a minute. If it goes on, tell "
        "whoever runs this site."
    )
    headers = {"Retry-After": "60"}
    if request.path.startswith("/api/"):
        return JsonResponse({"code": "unavailable", "message": message, "fields": {}}, status=503, headers=headers)
    return HttpResponse(render_to_string("500.html", {"cause": message}), status=503, headers=headers)
