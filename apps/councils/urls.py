from django.urls import include, path

from apps.councils import views

urlpatterns = [
    path("p/<slug:slug>/councils/<int:council>/", views.run_page, name="council"),
    path("", include("apps.councils.teams.urls")),
]
