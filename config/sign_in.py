"""Reads the environment variables about accounts. No sentence repeats a value, which may hold a password."""

import os
import re
from dataclasses import dataclass, field
from email.utils import parseaddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from apps.wording import _

_USUAL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}


@dataclass(frozen=True)
class MailServer:
    scheme: str
    host: str
    port: int
    user: str
    password: str = field(repr=False)


def _given(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def mail_server() -> MailServer | None:
    if not (given := _given("WAGGLE_EMAIL_URL")):
        return None
    try:
        url = urlsplit(given)
        has_more = url.path.strip("/") or url.query or url.fragment
        if url.scheme in _USUAL_PORTS and url.hostname and url.port != 0 and not has_more:
            user, password = unquote(url.username or ""), unquote(url.password or "")
            if password and url.scheme == "smtp" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
                raise ImproperlyConfigured(
                    _("WAGGLE_EMAIL_URL would send its password unencrypted. Begin it with smtp+tls:// or smtps://.")
                )
            return MailServer(url.scheme, url.hostname, url.port or _USUAL_PORTS[url.scheme], user, password)
    except ValueError:
        pass
    raise ImproperlyConfigured(
        _(
            "WAGGLE_EMAIL_URL must look like smtp+tls://USER:PASSWORD@HOST:587, or be unset. It may also begin with "
            "smtps:// or smtp://. Percent-encode any / ? or # in the password."
        )
    )


def mail_sender() -> str:
    given = _given("WAGGLE_EMAIL_FROM")
    if not (given.isprintable() and re.fullmatch(r"[^@\s]+@[^@\s]+", parseaddr(given)[1])):
        raise ImproperlyConfigured(_("Set WAGGLE_EMAIL_FROM to the sender, such as Waggle <waggle@example.org>."))
    return given


def is_sign_up_open() -> bool:
    if (given := _given("WAGGLE_SIGN_UP").lower()) not in {"", "open", "closed"}:
        raise ImproperlyConfigured(_("WAGGLE_SIGN_UP must be open or closed."))
    return given != "closed"


def providers() -> dict[str, Any]:
    """In the form of allauth's SOCIALACCOUNT_PROVIDERS."""
    client_id, secret = _given("WAGGLE_GITHUB_ID"), _given("WAGGLE_GITHUB_SECRET")
    if bool(client_id) != bool(secret):
        raise ImproperlyConfigured(_("Set both WAGGLE_GITHUB_ID and WAGGLE_GITHUB_SECRET, or neither."))
    if not client_id:
        return {}
    github = {"APP": {"client_id": client_id, "secret": secret}, "OAUTH_PKCE_ENABLED": True}
    if not (enterprise := _given("WAGGLE_GITHUB_URL")):
        return {"github": github}
    if not re.fullmatch(r"https?://[\w.:-]+/?", enterprise):
        raise ImproperlyConfigured(_("WAGGLE_GITHUB_URL must look like https://github.example.org, or be unset."))
    return {"github": github | {"GITHUB_URL": enterprise}}
