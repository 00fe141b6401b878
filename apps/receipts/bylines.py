"""Whom a commit names. An account's own email address is never used, because a repository keeps it for ever."""

from collections.abc import Iterable
from typing import NamedTuple

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.receipts.models import Byline


class Author(NamedTuple):
    name: str
    address: str
    """Empty unless they chose one."""


class BylineForm(forms.Form):
    text = forms.RegexField(
        r"\A(?:[A-Za-z0-9][A-Za-z0-9-]{0,38}|[A-Za-z0-9._+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+)\Z",
        label=_("GitHub name or email address"),
        help_text=_("Leave it empty to be named only as you are on this site."),
        error_messages={"invalid": _("That is neither a GitHub name nor an email address. Check its spelling.")},
        max_length=254,
        required=False,
        strip=True,
    )


def byline_of(person: User) -> str:
    return Byline.objects.filter(person=person).values_list("text", flat=True).first() or ""


def set_byline(person: User, text: str) -> None:
    if text:
        Byline.objects.update_or_create(person=person, defaults={"text": text})
    else:
        Byline.objects.filter(person=person).delete()


def authors(people: Iterable[int | None]) -> list[Author]:
    """Each once and in order, without those whose accounts are gone."""
    ids = [each for each in dict.fromkeys(people) if each]
    names = dict(User.objects.filter(id__in=ids).values_list("id", "username"))
    bylines = dict(Byline.objects.filter(person__in=ids).values_list("person", "text"))
    return [_author(names[each], bylines.get(each, "")) for each in ids if each in names]


def _author(username: str, byline: str) -> Author:
    if byline and "@" not in byline:
        return Author(byline, f"{byline}@users.noreply.github.com")
    return Author(username, byline)
