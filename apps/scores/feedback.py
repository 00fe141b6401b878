"""What an owner thinks of their app. It is one of their decisions, and the latest stands."""

from django.db import models
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.goals.publishing import published_release
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.changes import Refused, changing
from apps.projects.models import Membership, Project
from apps.releases.history import live_hive


class Rating(models.TextChoices):
    GOOD = "good", _("Yes")
    MIXED = "mixed", _("Partly")
    BAD = "bad", _("No")


WORTH: dict[str, float] = {Rating.GOOD: 1, Rating.MIXED: 0.5, Rating.BAD: 0}


def ratings() -> QuerySet[Decision]:
    """Of the projects in scope, the oldest first. One from an earlier owner no longer counts."""
    owners = Membership.objects.filter(project=OuterRef("project"), user=OuterRef("by"), role=Membership.Role.OWNER)
    return Decision.objects.filter(Exists(owners), kind=Decision.Kind.APP_RATED).order_by("id")


def rating_now() -> str:
    return ratings().values_list("subject", flat=True).last() or ""


def rate(*, project: Project, by: User, rating: str, reason: str = "") -> None:
    with changing(project):
        if not (live_hive() or published_release()):
            raise Refused(gettext("Publish it and use it first. Then say whether it does what you wanted."))
        decide(project, Decision.Kind.APP_RATED, rating, by=by, reason=reason)
