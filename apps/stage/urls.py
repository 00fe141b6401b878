from django.urls import path

from apps.stage import views

urlpatterns = [
    path("p/<slug:slug>/councils/<int:council>/", views.run_page, name="council"),
    path("p/<slug:slug>/councils/<int:council>/now/", views.run_now, name="council_now"),
]
