from django.urls import path

from apps.repositories import views

urlpatterns = [
    path("p/<slug:slug>/repository/", views.cells, name="repository"),
    path("p/<slug:slug>/repository/<int:number>/", views.cell, name="repository_cell"),
]
