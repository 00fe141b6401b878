from django.urls import include, path

from apps.councils import doing

urlpatterns = [
    path("p/<slug:slug>/councils/", doing.councils_page, name="councils"),
    path("p/<slug:slug>/councils/<int:council>/turns/<int:turn>/", doing.turn_page, name="council_turn"),
    path("p/<slug:slug>/councils/<int:council>/calls/", doing.calls_page, name="council_calls"),
    path("", include("apps.councils.teams.urls")),
]
