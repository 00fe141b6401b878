"""Adds a device that has no browser, much as RFC 8628 does: it shows a code, and its person types that on the site.

No link carries the code, so nobody can add their key to another's account with one click of theirs.
"""

import secrets
import unicodedata
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from apps.identity.devices import already_registered, proven_key, register_key
from apps.identity.models import Key, Pairing
from apps.identity.site import site_of
from apps.projects.changes import Refused, TooOften
from config.addresses import network_of

LIFETIME = timedelta(minutes=10)
# A class behind one router shares an address.
REQUESTS = Limit("pairing", 100, LIFETIME)
GUESSES = Limit("pairing_code", 100, LIFETIME)
# Nobody has signed in to ask, and one person can have many addresses. These take about 25 MB.
MOST_WAITING = 10_000
# No I, O, 0 or 1, which people mistake for each other. Eight of these are 40 bits.
_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


def waiting() -> QuerySet[Pairing]:
    return Pairing.objects.filter(expires__gt=timezone.now())


def forget_expired_pairings() -> None:
    Pairing.objects.filter(expires__lte=timezone.now()).delete()


def network_at(request: HttpRequest) -> str:
    return network_of(request.META.get("REMOTE_ADDR", ""))


def offer_key(request: HttpRequest, *, name: str, public_key: str, proof: str) -> Pairing:
    """Offered again, a key gets a new code and loses the old."""
    if not REQUESTS.allows(request):
        raise TooOften(_("Too many devices have asked from here. Try again in ten minutes."))
    key = proven_key(site_of(request), public_key, proof)
    if Key.objects.filter(id=key.id).exists():
        raise already_registered()
    if waiting().count() >= MOST_WAITING:
        raise TooOften(_("Too many devices are waiting to be added to this site. Try again in ten minutes."))
    code, now = "".join(secrets.choice(_ALPHABET) for _place in range(8)), timezone.now()
    fields = {"public": key.raw, "name": name, "code": code, "network": network_at(request)}
    return Pairing.objects.update_or_create(id=key.id, defaults=fields | {"created": now, "expires": now + LIFETIME})[0]


def _no_such_code() -> Refused:
    return Refused(_("That code is wrong, used or out of date. Check it, or run the command again for a new one."))


def look_up(request: HttpRequest, typed: str) -> Pairing:
    """Any case, width, spacing or dash will do."""
    if not GUESSES.allows(request):
        raise TooOften(_("Too many codes have been tried. Try again in ten minutes."))
    code = "".join(each for each in unicodedata.normalize("NFKC", typed).upper() if each in _ALPHABET)
    if pairing := waiting().filter(code=code).first():
        return pairing
    raise _no_such_code()


def decline(pairing: Pairing) -> bool:
    """False if it was gone already."""
    return waiting().filter(code=pairing.code).delete()[0] > 0


def confirm(pairing: Pairing, *, by: User, name: str) -> Key:
    with transaction.atomic():
        if not decline(pairing):
            raise _no_such_code()
        return register_key(by, pairing.public_key, name=name)
