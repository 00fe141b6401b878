from django.urls import path

from apps.moderation import views

urlpatterns = [path("report/<slug:slug>/", views.report, name="report")]
