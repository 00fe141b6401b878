"""Answers for requests that are turned away before they reach Django."""

import json
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings
from django.http.cookie import parse_cookie
from django.utils import translation
from django.utils.translation import gettext_noop
from django.utils.translation.trans_real import parse_accept_lang_header

from apps.operations.protocol import Scope, header

_ANSWERS = {
    "requests": (429, gettext_noop("Your network has sent more than its share of requests. Try again in a moment.")),
    "open": (429, gettext_noop("Your network has too many pages of this site open. Close some, and try again.")),
    "size": (413, gettext_noop("That is more than this site takes at once. Go back and send something smaller.")),
    "not_public": (
        403,
        gettext_noop("This site is not set up for the internet. Ask whoever runs it to set WAGGLE_URL."),
    ),
    "origin": (403, gettext_noop("Only this site's own pages may connect here.")),
}
REASONS = list(_ANSWERS)
_API_CODES = {403: "not_public", 413: "too_large", 429: "too_often"}


@dataclass(frozen=True)
class Refusal:
    reason: str
    retry_after: int = 0

    @property
    def status(self) -> int:
        return _ANSWERS[self.reason][0]

    def answer(self, scope: Scope) -> tuple[list[tuple[bytes, bytes]], bytes]:
        """Its headers and body. It reads no database and draws no template, so refusing costs less than serving."""
        with translation.override(_language(scope)):
            text, kind = translation.gettext(_ANSWERS[self.reason][1]), b"text/plain; charset=utf-8"
        if scope["path"].startswith("/api/"):
            text, kind = (
                json.dumps({"code": _API_CODES[self.status], "message": text, "fields": {}}),
                b"application/json",
            )
        body = f"{text}\n".encode()
        headers = [(b"Content-Type", kind), (b"Content-Length", b"%d" % len(body)), (b"Cache-Control", b"no-store")]
        return headers + ([(b"Retry-After", b"%d" % self.retry_after)] if self.retry_after else []), body


def _language(scope: Scope) -> str:
    chosen = parse_cookie(header(scope, b"cookie")).get(settings.LANGUAGE_COOKIE_NAME, "")
    for tag in [chosen, *(tag for tag, _weight in parse_accept_lang_header(header(scope, b"accept-language")))]:
        with suppress(LookupError):
            return translation.get_supported_language_variant(tag)
    return settings.LANGUAGE_CODE
