"""Finds whose key signed a request. Nothing is written, and nothing is told of a key, until the signature holds."""

from datetime import UTC, datetime

from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.identity import nonces
from apps.identity.devices import note_use
from apps.identity.models import Key
from apps.identity.pairings import waiting
from apps.identity.site import site_of
from apps.signing import statements
from apps.signing.statements import AUTHORIZATION, Credentials
from config.prepared import prepared

# Their nonces are kept until their time comes, which may be never.
MOST_EARLY_REQUESTS = 10_000


class NotSigned(Exception):
    """The text says why, for a person."""

    challenge = AUTHORIZATION


class UnknownKey(NotSigned):
    pass


class WaitingKey(NotSigned):
    pass


class RevokedKey(NotSigned):
    pass


class Replayed(NotSigned):
    pass


class WrongClock(NotSigned):
    def __init__(self, now: int) -> None:
        message = _("This device’s clock is wrong. The site’s time is %(time)s. Sign the request again with that time.")
        super().__init__(message % {"time": datetime.fromtimestamp(now // 1000, UTC).isoformat()})
        self.challenge = f"{AUTHORIZATION} time={now}"


@prepared
def _keys_named(key_id: str) -> QuerySet[Key]:
    return Key.objects.select_related("user").filter(id=key_id)


def signer_of(request: HttpRequest, credentials: str) -> Key:
    """An active key of an active person. Raises NotSigned."""
    try:
        sent = Credentials.parse(credentials)
    except ValueError:
        message = _("The Authorization header needs a key, a time, a nonce and a signature, in that order.")
        raise NotSigned(message) from None
    key = next(iter(_keys_named(sent.key)), None)
    offered = key or waiting().filter(id=sent.key).first()
    if offered is None:
        raise UnknownKey(_("This site does not know that key. Add the device with “waggle key add”."))
    site, query = site_of(request), request.META.get("QUERY_STRING", "")
    asked = {"method": request.method, "path": request.path, "query": query}
    statement = statements.request(site, **asked, body=request.body, time=sent.time, nonce=sent.nonce)
    if not offered.public_key.has_signed(statement, sent.signature):
        message = _("The signature does not fit this request. Sign exactly what is sent, for the site %(site)s.")
        raise NotSigned(message % {"site": site})
    if key and (key.revoked or not (key.user and key.user.is_active)):
        raise RevokedKey(_("That key is revoked. Add the device again with “waggle key add”."))
    _require_fresh(sent)
    if key is None:
        raise WaitingKey(_("This device has not been confirmed yet. Type its code on your account’s Devices page."))
    note_use(key)
    return key


def _require_fresh(sent: Credentials) -> None:
    now = nonces.now_ms()
    if abs(sent.time - now) <= nonces.LEEWAY_MS:
        if not nonces.spend(sent):
            raise Replayed(_("This very request was received before. To repeat it, sign it again with a new nonce."))
        return
    # Its sender is about to send it afresh, so this copy must not become good when its time comes.
    key = Key.objects.filter(id=sent.key, early_requests__lt=MOST_EARLY_REQUESTS)
    if sent.time > now and key.exists() and nonces.spend(sent):
        key.update(early_requests=F("early_requests") + 1)
    raise WrongClock(now)
