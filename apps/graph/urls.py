from django.urls import path

from apps.graph import views

urlpatterns = [
    path("beehub/graph/", views.public_graph, name="beehub_graph"),
    path("p/<slug:slug>/graph/", views.project_graph, name="graph"),
]
