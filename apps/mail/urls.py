from django.urls import path

from apps.mail import views

urlpatterns = [
    path("a/<slug:slug>/email/", views.choose, name="app_email"),
    path("accounts/app-email/", views.review, name="emailing_apps"),
    path("unsubscribe/<slug:token>/", views.unsubscribe, name="unsubscribe"),
]
