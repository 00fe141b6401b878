from django.urls import path

from apps.teams import views

urlpatterns = [
    path("invite/", views.enter_code, name="invitation"),
    path("invite/accept/", views.accept, name="invitation_accept"),
    path("p/<slug:slug>/leave/", views.leave, name="leave"),
]
