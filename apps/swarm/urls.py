from django.urls import path

from apps.swarm import views

urlpatterns = [
    path("create/", views.create, name="create"),
    path("bee/<slug:slug>/lease/", views.lease, name="lease"),
]
