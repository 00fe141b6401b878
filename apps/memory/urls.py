from django.urls import path

from apps.memory import views

urlpatterns = [
    path("p/<slug:slug>/memory/", views.memories, name="memories"),
    path("accounts/preferences/", views.preferences, name="preferences"),
    path("accounts/preferences/<int:preference>/delete/", views.delete, name="delete_preference"),
]
