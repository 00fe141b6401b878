from django.urls import path

from apps.councils import views

urlpatterns = [
    path("p/<slug:slug>/councils/<int:council>/", views.run_page, name="council"),
]
