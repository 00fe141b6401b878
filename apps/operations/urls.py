from django.http import HttpRequest, HttpResponse
from django.urls import path

from apps.projects.models import Project


def healthz(request: HttpRequest) -> HttpResponse:
    Project.objects.exists()
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [path("healthz", healthz, name="healthz")]
