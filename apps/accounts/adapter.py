"""Where Waggle's accounts differ from allauth's."""

import logging
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin, urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.account.stages import EmailVerificationStage
from allauth.account.utils import passthrough_next_redirect_url
from allauth.core.context import request_context
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.module_loading import import_string
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from apps.accounts.guests import keep_guest
from apps.accounts.models import User
from apps.accounts.names import checked_name
from apps.accounts.unfinished import is_name_taken, is_unfinished

logger = logging.getLogger(__name__)

_SIGNED_IN_AT = "signed_in_at"


class NewcomersVerify(EmailVerificationStage):  # type: ignore[misc]
    """An account made before the site had mail has no address to verify, and goes straight on."""

    def handle(self) -> tuple[HttpResponse | None, bool]:
        if self.login.user and not is_unfinished(self.login.user):
            return None, True
        response, goes_on = super().handle()
        return response, goes_on


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return bool(super().is_open_for_signup(request) or import_string(settings.SIGN_UP_PASS)(request))

    def new_user(self, request: HttpRequest) -> User:
        return User(language=get_language() or "")

    def clean_username(self, username: str, shallow: bool = False) -> str:
        name = checked_name(username)
        if not shallow and is_name_taken(name):
            raise self.validation_error("username_taken")
        return name

    def clean_email(self, email: str) -> str:
        """The form takes more than the column holds."""
        EmailAddress._meta.get_field("email").run_validators(email)
        return email

    def get_login_stages(self) -> list[str]:
        ours = {"allauth.account.stages.EmailVerificationStage": "apps.accounts.adapter.NewcomersVerify"}
        return [ours.get(stage, stage) for stage in super().get_login_stages()]

    def login(self, request: HttpRequest, user: User) -> None:
        keep_guest(request, user)
        super().login(request, user)
        request.session[_SIGNED_IN_AT] = time.time()

    def is_safe_url(self, url: str) -> bool:
        """allauth would follow it to any of ALLOWED_HOSTS, and those include the reader's own machine."""
        return url_has_allowed_host_and_scheme(url, self.request.get_host(), self.request.is_secure())

    def can_delete_email(self, email_address: EmailAddress) -> bool:
        return not email_address.verified

    def get_email_verification_redirect_url(self, email_address: EmailAddress) -> str:
        return reverse("account")

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        methods: list[dict[str, str]] = super().get_reauthentication_methods(user)
        for method in methods:
            if method["id"] == "mfa_reauthenticate:webauthn":
                method["description"] = _("Use your passkey")
        if settings.HAS_GITHUB and SocialAccount.objects.filter(user_id=user.pk).exists():
            methods.append({"id": "github", "description": _("Sign in with GitHub"), "url": reverse("github_login")})
        return methods

    def is_reauthentication_required(self, *, app: str, **kwargs: Any) -> bool:
        """Not of someone who has just signed in, nor of an owner who has only the printed link and so no answer."""
        if time.time() - self.request.session.get(_SIGNED_IN_AT, 0) < settings.ACCOUNT_REAUTHENTICATION_TIMEOUT:
            return False
        return bool(self.get_reauthentication_methods(self.request.user))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Links name the site's own address, whatever host the request claimed."""
        site = settings.PUBLIC_URL or self.request.build_absolute_uri("/")
        links = {name: urljoin(site, urlsplit(url).path) for name, url in context.items() if name.endswith("_url")}
        named = {"current_site": {"name": "Waggle", "domain": urlsplit(site).netloc}}
        try:
            super().send_mail(template_prefix, email, context | links | named)
        except (OSError, UnicodeError) as error:
            logger.error("Mail was not sent. Check WAGGLE_EMAIL_URL. %s: %s", type(error).__name__, error)
            again = passthrough_next_redirect_url(self.request, self.request.path, "next")
            page = render(self.request, "account/mail_failed.html", {"again": again}, status=503)
            raise ImmediateHttpResponse(page) from error

    def send_notification_mail(self, *args: Any, **kwargs: Any) -> None:
        """The change is already made, so a slow or dead mail server neither holds its transaction nor fails it."""
        send = super().send_notification_mail

        def notify() -> None:
            with request_context(self.request), suppress(ImmediateHttpResponse):
                send(*args, **kwargs)

        transaction.on_commit(notify)
