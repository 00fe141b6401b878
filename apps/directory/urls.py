from django.urls import path

from apps.directory import views

urlpatterns = [path("", views.home, name="home")]
