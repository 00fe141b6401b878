from django.urls import path

from apps.receipts import views

urlpatterns = [
    path("p/<slug:slug>/commits/", views.commits_page, name="commits"),
    path("accounts/commits/", views.byline_page, name="byline"),
]
