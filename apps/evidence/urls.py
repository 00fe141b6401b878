from django.urls import path

from apps.evidence import views

urlpatterns = [path("p/<slug:slug>/audit/", views.audit_page, name="audit")]
