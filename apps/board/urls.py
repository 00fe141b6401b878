from django.urls import path

from apps.board import views

urlpatterns = [path("p/<slug:slug>/board/", views.board, name="board")]
