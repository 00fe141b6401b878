from django.urls import path

from apps.councils.teams import views

urlpatterns = [
    path("p/<slug:slug>/teams/", views.new_team, name="new_team"),
    path("p/<slug:slug>/teams/<int:team>/", views.team_page, name="team"),
    path("p/<slug:slug>/teams/<int:team>/document/", views.document, name="team_document"),
]
