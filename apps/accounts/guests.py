"""Guests: people who volunteer with no account.

A guest has a row like anyone's, so the registry and the ledger know them by number. But nothing ever signs them in:
a cookie of their own names them, and only a view that `admits_guests` reads it. To every other page, socket and app
they are a visitor.
"""

import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.hashers import make_password
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from apps.accounts.models import User

_COOKIE = "waggle_guest"
_REMEMBERED_FOR = timedelta(days=365)
_SIGNED_UP = "signed_up"
_FLOWERS = """
    acacia alder aster azalea balsam basil borage bramble camellia catmint cherry chicory clover cosmos crocus dahlia
    daisy fennel foxglove gorse hawthorn hazel heather holly hyssop iris jasmine lavender lilac linden lotus lupin
    mallow maple marigold mint myrtle peony poppy primrose rowan saffron sage sorrel thistle thyme tulip willow
""".split()  # noqa: SIM905
# What an account brings to the guest's row. The guest keeps their number, and the day on which they came.
_OF_THE_ACCOUNT = ("username", "password", "email", "first_name", "last_name", "language")


def guests() -> QuerySet[User]:
    return User.objects.filter(is_guest=True, is_active=True)


def create_guest() -> User:
    """The caller decides whether the site takes one."""
    digits = 4
    while True:
        name = f"guest-{secrets.choice(_FLOWERS)}-{secrets.randbelow(10**digits):0{digits}}"
        fields = {"password": make_password(None), "language": get_language() or "", "wants_mail": False}
        try:
            with transaction.atomic():
                return User.objects.create(username=name, is_guest=True, **fields)
        except IntegrityError:
            digits += 1


def _cookie() -> str:
    return settings.COOKIE_PREFIX + _COOKIE


def remember(response: HttpResponseBase, guest: User) -> None:
    """The cookie holds the name too, because a restored backup may give the number to someone else."""
    flags: dict[str, Any] = {"secure": settings.SESSION_COOKIE_SECURE, "httponly": True, "samesite": "Lax"}
    response.set_signed_cookie(_cookie(), f"{guest.pk}.{guest.username}", max_age=_REMEMBERED_FOR, **flags)


def forget(response: HttpResponseBase) -> None:
    response.delete_cookie(_cookie(), samesite="Lax")


def guest_of(request: HttpRequest) -> User | None:
    """The guest that this browser has been, whether or not someone is signed in now."""
    number, _dot, name = (request.get_signed_cookie(_cookie(), default="") or "").partition(".")
    return guests().filter(pk=number, username=name).first() if name else None


def admits_guests(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For this view alone, `request.user` is the guest if nobody is signed in. It goes outside `login_required`."""

    @wraps(view)
    def admitting(request: HttpRequest, *args: Any, **path: Any) -> HttpResponse:
        if not request.user.is_authenticated and (guest := guest_of(request)):
            request.user = guest
        return view(request, *args, **path)

    return admitting


def note_sign_up(request: HttpRequest, user: User, **_signal: object) -> None:
    request.session[_SIGNED_UP] = user.pk


def keep_guest(request: HttpRequest, person: User) -> None:
    """Call it as someone is signed in. If they have just signed up, `person` becomes this browser's guest.

    It waits until now because a sign-up whose mailed code is never entered is deleted, and must take no work with it.
    """
    is_new = request.session.pop(_SIGNED_UP, None) == person.pk and person.last_login is None
    if (guest := guest_of(request)) is None:
        return
    if is_new and _move_into(guest, person):
        messages.success(request, _("All that you did and earned as a guest now belongs to your account."))
    elif not is_new:
        message = _("What you earned as %(guest)s stays with that guest. Sign out to go on as them.")
        messages.info(request, message % {"guest": guest.username})


def _move_into(guest: User, newcomer: User) -> bool:
    """False if another browser has just made an account of the guest."""
    with transaction.atomic():
        if not guests().filter(pk=guest.pk).update(is_guest=False, wants_mail=newcomer.wants_mail):
            return False
        for model in (EmailAddress, SocialAccount):
            model.objects.filter(user=newcomer.pk).update(user=guest.pk)
        User.objects.filter(pk=newcomer.pk).delete()
        newcomer.pk, newcomer.date_joined = guest.pk, guest.date_joined
        newcomer.save(update_fields=[*_OF_THE_ACCOUNT, "folded_name"])
    return True
