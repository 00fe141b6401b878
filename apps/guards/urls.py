from django.urls import path

from apps.guards import views

urlpatterns = [path("p/<slug:slug>/guards/", views.guards, name="guards")]
