from allauth.account import urls as account_urls
from allauth.socialaccount import views as social_views
from allauth.socialaccount.providers.github.views import oauth2_callback
from django.urls import URLPattern, include, path

from apps.accounts import views
from apps.accounts.github import leave_for_github, needs_github

# The routes are the same with and without mail or GitHub, and each asks the settings when it is requested.
_UNUSED = {"account_confirm_email", "account_confirm_login_code"}
_NEED_MAIL = {
    "account_confirm_reauthentication_code",
    "account_email",
    "account_email_verification_sent",
    "account_request_reauthentication_code",
    "account_reset_password",
    "account_reset_password_done",
}


def _guarded(route: URLPattern) -> URLPattern:
    if route.name not in _NEED_MAIL:
        return route
    return URLPattern(route.pattern, views.needs_mail(route.callback), name=route.name)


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
    path("", include([_guarded(route) for route in account_urls.urlpatterns if route.name not in _UNUSED])),
    path("2fa/", include("allauth.mfa.urls")),
    path("github/", include(github)),
]
