"""Finds public projects. Words match anywhere in a text, because Chinese puts no spaces between them."""

import re
import unicodedata

from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.dashboard.standings import catch_up
from apps.formats.text import legible
from apps.projects.access import listed
from apps.projects.models import Project

MAX_QUERY_LENGTH = 100
_MOST_WORDS = 8
_MOST_TO_CATCH_UP = 3
_BETWEEN_WORDS = re.compile(r"[\s,、。]+")


class Stage(models.TextChoices):
    """A published app that is being changed is in both."""

    BUILDING = "building", _("Being built")
    PUBLISHED = "published", _("Published")


_STAGES: dict[str, Q] = {
    Stage.BUILDING: ~Q(standing__situation__in=("live", "faulty", "upgrade", "improvable", "earlier", "published")),
    Stage.PUBLISHED: Q(standing__is_live=True) | Q(published__isnull=False),
}


def _mentions(word: str) -> Q:
    lookup, value = "icontains", word
    if not word.isascii() and word.lower() != word.upper():
        # SQLite, and PostgreSQL in some locales, know the cases of ASCII letters only.
        cases = (map(re.escape, (letter, letter.lower(), letter.upper())) for letter in word)
        lookup, value = "regex", "".join(f"(?:{'|'.join(sorted(set(each)))})" for each in cases)
    return Q(*((f"{field}__{lookup}", value) for field in ("name", "goal", "standing__summary")), _connector=Q.OR)


def search(words: str = "", stage: str = "") -> QuerySet[Project]:
    """Listed projects that mention every word, the last to change first. Pass a page of them to `with_standings`."""
    catch_up(listed(), _MOST_TO_CATCH_UP)
    typed = unicodedata.normalize("NFKC", legible(words[:MAX_QUERY_LENGTH]))
    wanted = [_mentions(word) for word in _BETWEEN_WORDS.split(typed) if word][:_MOST_WORDS]
    return listed().filter(*wanted, _STAGES.get(stage, Q())).select_related("standing").order_by("-changed", "id")
