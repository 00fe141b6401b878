from django.urls import path

from apps.swarm import views

urlpatterns = [
    path("", views.home, name="home"),
    path("create/", views.create, name="create"),
    path("p/<slug:slug>/", views.project_page, name="project"),
    path("bee/", views.bee, name="bee"),
    path("bee/<slug:slug>/", views.bee, name="bee_for"),
]
