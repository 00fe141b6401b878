from allauth.account import views as account_views
from allauth.socialaccount import views as social_views
from allauth.socialaccount.providers.github.views import oauth2_callback
from django.urls import include, path

from apps.accounts import views
from apps.accounts.github import leave_for_github, needs_github

github = [
    path("", needs_github(social_views.connections), name="socialaccount_connections"),
    path("login/", needs_github(leave_for_github), name="github_login"),
    path("login/callback/", needs_github(oauth2_callback), name="github_callback"),
    path("login/cancelled/", needs_github(social_views.login_cancelled), name="socialaccount_login_cancelled"),
    path("signup/", needs_github(social_views.signup), name="socialaccount_signup"),
]

urlpatterns = [
    path("", views.account, name="account"),
    path("owner/<str:token>/", views.owner_sign_in, name="owner_sign_in"),
    path("tokens/", views.list_tokens, name="account_tokens"),
    path("tokens/new/", views.new_token, name="account_new_token"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="account_revoke_token"),
    # These stand in front of allauth's routes of the same names.
    path("email/", views.needs_mail(account_views.email), name="account_email"),
    path(
        "confirm-email/",
        views.needs_mail(account_views.email_verification_sent),
        name="account_email_verification_sent",
    ),
    path("password/reset/", views.needs_mail(account_views.password_reset), name="account_reset_password"),
    path(
        "password/reset/done/", views.needs_mail(account_views.password_reset_done), name="account_reset_password_done"
    ),
    path("", include("allauth.account.urls")),
    path("2fa/", include("allauth.mfa.urls")),
    path("github/", include(github)),
]
