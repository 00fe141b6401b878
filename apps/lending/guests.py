"""Who becomes a guest, how a guest moves to another browser, and when an idle one is forgotten."""

import secrets
import unicodedata
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.attempts import Limit
from apps.accounts.guests import create_guest, guests
from apps.accounts.models import User
from apps.cells.models import Answer
from apps.identity import devices
from apps.identity.models import Key
from apps.identity.site import site_of
from apps.nectar.models import Account, Deed
from apps.projects.access import listed
from apps.projects.changes import Refused, TooOften
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.teams.members import leave

# A class behind one router shares an address.
STARTS = Limit("guest", 100, timedelta(hours=1))
CODE_LIFETIME = timedelta(minutes=10)
CODES = Limit("guest_code", 10, CODE_LIFETIME, people=10)
GUESSES = Limit("guest_guess", 100, CODE_LIFETIME)
IDLE_FOR = timedelta(days=7)
# Each adds to the site's chain for good, and nobody has signed in to ask.
MOST_KEYS = 3
_MOST_FORGOTTEN_AT_ONCE = 200
# No I, O, 0 or 1, which people mistake for each other. Twelve of these are 60 bits.
_ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"


def obstacle_to_guests() -> str:
    if not settings.ACCOUNT_SIGNUP_ENABLED:
        return _("This site takes no guests. Sign in, or ask whoever runs it for an invitation.")
    if not listed().exists():
        return _("This site has no public project yet, so there is nothing for a guest to do. Come back later.")
    return ""


def start_guest(request: HttpRequest) -> User:
    if obstacle := obstacle_to_guests():
        raise Refused(obstacle)
    if not STARTS.allows(request):
        raise TooOften(_("Too many guests have started from your network. Sign in, or try again in an hour."))
    return create_guest()


def start_with_key(request: HttpRequest, *, name: str, public_key: str, proof: str) -> User:
    """Asked again, as after a lost reply, it gives the same guest."""
    key = devices.proven_key(site_of(request), public_key, proof)
    if guest := guests().filter(signing_keys__in=Key.objects.filter(id=key.id, revoked=None)).first():
        return guest
    with transaction.atomic():
        guest = start_guest(request)
        devices.register_key(guest, key, name=name)
    return guest


def add_key(request: HttpRequest, guest: User, *, name: str, public_key: str, proof: str) -> Key:
    """An account is asked for its password before it gets a key. A guest has none, and little to lose."""
    key = devices.proven_key(site_of(request), public_key, proof)
    with transaction.atomic():
        if not guests().select_for_update().filter(pk=guest.pk).values("pk"):
            raise Http404
        if devices.keys_of(guest).exclude(id=key.id).count() >= MOST_KEYS:
            raise Refused(_("A guest can have three keys. Make an account to add more."))
        return devices.register_key(guest, key, name=name)


def code_for(request: HttpRequest, guest: User) -> str:
    """Whoever types it becomes the guest. No link carries it, so nobody is made a stranger's guest by one click."""
    if not guest.is_guest:
        raise Refused(_("This device belongs to an account already. Sign in to that."))
    if not CODES.allows(request):
        raise TooOften(_("Too many codes have been asked for. Try again in ten minutes."))
    code = "".join(secrets.choice(_ALPHABET) for _place in range(12))
    cache.set(f"guest-code:{code}", guest.pk, CODE_LIFETIME.total_seconds())
    return "-".join([code[:4], code[4:8], code[8:]])


def guest_for(request: HttpRequest, typed: str) -> User:
    """A code works once. Any case, width, spacing or dash will do."""
    if not GUESSES.allows(request):
        raise TooOften(_("Too many codes have been tried. Try again in ten minutes."))
    key = "guest-code:" + "".join(each for each in unicodedata.normalize("NFKC", typed).upper() if each in _ALPHABET)
    guest = guests().filter(pk=cache.get(key)).first()
    if guest is None or not cache.delete(key):
        raise Refused(_("That code is wrong, used or out of date. Check it, or ask the device for a new one."))
    return guest


def forget_idle_guests() -> None:
    """Those who came a week ago, and have neither answered a card nor earned anything."""
    with across_projects():
        work = [
            Answer.objects.filter(by=OuterRef("pk")),
            Account.objects.filter(person=OuterRef("pk")),
            Deed.objects.filter(person=OuterRef("pk")),
        ]
        old = guests().filter(date_joined__lt=timezone.now() - IDLE_FOR)
        idle = old.filter(*(~Exists(each) for each in work))
        for guest in idle[:_MOST_FORGOTTEN_AT_ONCE]:
            for project in Project.objects.filter(memberships__user=guest):
                with suppress(Http404):
                    leave(project=project, by=guest)
            idle.filter(pk=guest.pk).delete()
