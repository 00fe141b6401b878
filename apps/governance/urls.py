from django.urls import path

from apps.governance import views

urlpatterns = [path("p/<slug:slug>/decisions/", views.decisions_page, name="decisions")]
