from django.urls import path

from apps.nectar import views

urlpatterns = [
    path("nectar/", views.books, name="nectar"),
    path("nectar/mine/", views.mine, name="my_nectar"),
    path("contributors/<str:name>/", views.contributor, name="contributor"),
]
