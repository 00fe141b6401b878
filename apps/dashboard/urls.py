from django.urls import URLPattern, path

from apps.dashboard import views

urlpatterns = [path("p/<slug:slug>/", views.project_page, name="project")]
sockets: list[URLPattern] = []
