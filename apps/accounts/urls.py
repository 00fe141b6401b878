from django.urls import include, path

from apps.accounts import views

urlpatterns = [
    path("", views.account, name="account"),
    path("owner/<str:token>/", views.owner_sign_in, name="owner_sign_in"),
    path("", include("allauth.urls")),
]
