from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.i18n import JavaScriptCatalog

from apps.accounts.views import owner_sign_in
from apps.beekeeping.site import site as beekeeping
from apps.projects.models import Project


def healthz(request: HttpRequest) -> HttpResponse:
    Project.objects.exists()
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("words.js", JavaScriptCatalog.as_view(packages=["apps.hives"]), name="words"),
    path("accounts/owner/<str:token>/", owner_sign_in, name="owner_sign_in"),
    path("accounts/", include("allauth.urls")),
    path("beekeeping/", beekeeping.urls),
    path("api/v1/", include("apps.swarm.api")),
    path("", include("apps.hives.urls")),
    path("", include("apps.swarm.urls")),
]
