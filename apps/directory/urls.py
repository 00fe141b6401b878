from django.urls import path

from apps.directory import views

urlpatterns = [
    path("", views.home, name="home"),
    path("projects/", views.my_projects, name="my_projects"),
    path("directory/", views.directory, name="directory"),
    path("join/<slug:slug>/", views.join, name="join"),
    path("p/<slug:slug>/copy/", views.copy, name="copy"),
]
