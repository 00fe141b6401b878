from django.urls import path

from apps.goals import views

urlpatterns = [
    path("p/<slug:slug>/features/", views.features, name="features"),
    path("p/<slug:slug>/features/<str:feature>/", views.features, name="feature"),
    path("p/<slug:slug>/library/", views.library, name="library"),
    path("p/<slug:slug>/library/download/", views.download, name="library_download"),
]
