from django.urls import path

from apps.personal import views

urlpatterns = [
    path("", views.overview, name="personal_data"),
    path("export/", views.export, name="personal_export"),
    path("delete/", views.delete, name="personal_delete"),
]
