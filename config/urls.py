from django.urls import include, path
from django.views.i18n import JavaScriptCatalog

from apps.accounts.languages import choose_language
from apps.beekeeping.charter import charter_page
from apps.beekeeping.site import site as beekeeping
from apps.beekeeping.waiting import waiting_now

handler500 = "apps.operations.views.server_error"

urlpatterns = [
    path("language/", choose_language, name="language"),
    path("words.js", JavaScriptCatalog.as_view(packages=["apps.hives"]), name="words"),
    path("accounts/data/", include("apps.personal.urls")),
    path("", include("apps.mail.urls")),
    path("", include("apps.outside.urls")),
    path("accounts/", include("apps.accounts.urls")),
    path("beekeeping/waiting/", waiting_now, name="waiting"),
    path("beekeeping/", beekeeping.urls),
    path("api/v1/", include("apps.api.urls")),
    path("", include("apps.hives.urls")),
    path("", include("apps.hives.files.urls")),
    path("", include("apps.lending.urls")),
    path("", include("apps.guards.urls")),
    path("", include("apps.board.urls")),
    path("", include("apps.memory.urls")),
    path("", include("apps.governance.urls")),
    path("", include("apps.goals.urls")),
    path("", include("apps.repositories.urls")),
    path("p/<slug:slug>/councils/<int:council>/charter/", charter_page, name="council_charter"),
    path("", include("apps.councils.urls")),
    path("", include("apps.stage.urls")),
    path("", include("apps.scores.urls")),
    path("beehub/", include("apps.catalogue.urls")),
    path("", include("apps.graph.urls")),
    path("", include("apps.swarm.urls")),
    path("", include("apps.identity.urls")),
    path("", include("apps.teams.urls")),
    path("", include("apps.moderation.urls")),
    path("", include("apps.dashboard.urls")),
    path("", include("apps.nectar.urls")),
    path("", include("apps.evidence.urls")),
    path("", include("apps.receipts.urls")),
    path("", include("apps.directory.urls")),
    path("", include("apps.operations.urls")),
]
