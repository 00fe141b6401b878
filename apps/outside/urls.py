from django.urls import path

from apps.outside import views

urlpatterns = [path("a/<slug:slug>/hooks/<slug:name>/", views.webhook, name="webhook")]
