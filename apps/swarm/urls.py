from django.urls import path

from apps.swarm import views

urlpatterns = [
    path("create/", views.create, name="create"),
    path("bee/", views.bee, name="bee"),
    path("bee/<slug:slug>/", views.bee, name="bee_for"),
]
