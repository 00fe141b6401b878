"""What a volunteer has done and earned, as their own pages tell it."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Q, Sum

from apps.accounts.models import User
from apps.guards.models import Seat
from apps.guards.verdicts import Outcome, outcome_of
from apps.merit.postings import INSIDE, NECTAR
from apps.nectar.models import Account, Transaction
from apps.projects.access import visible_to
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.trust.records import Mark

_MOST_SHOWN = 10


@dataclass(frozen=True)
class Guarded:
    project: Project
    bee: str
    outcome: Outcome


@dataclass(frozen=True)
class Earned:
    amount: int = 0
    has_shares: bool = False
    """Then their balance has grown by less than the amount."""

    def __bool__(self) -> bool:
        return self.amount > 0


def nectar_of(person: User) -> int:
    held = Account.objects.filter(person=person.pk, kind__in=(NECTAR, INSIDE))
    return int(held.aggregate(sum=Sum("balance", default=0))["sum"])


def earned_by(person: User, *, since: datetime, project: Project) -> Earned:
    awards = Transaction.objects.filter(person=person.pk, at__gte=since, chain=project.id)
    found = awards.aggregate(sum=Sum("amount", default=0), public=Count("id", filter=Q(is_public=True)))
    return Earned(int(found["sum"]), has_shares=bool(found["public"]))


def guarding_by(person: User) -> dict[str, object]:
    """A seat has no mark until it is revealed, so this tells a trap from real work no sooner than the reveal does."""
    with across_projects():
        sealed = Seat.objects.filter(person=person.pk, sealed__isnull=False)
        counts = sealed.aggregate(
            checked=Count("id"),
            caught=Count("id", filter=Q(mark__in=(Mark.CAUGHT, Mark.PRACTISED))),
            found=Count("id", filter=Q(mark=Mark.FOUND)),
        )
        ids = list(sealed.order_by("-id").values_list("id", flat=True)[:_MOST_SHOWN])
        seats = Seat.objects.filter(id__in=ids, project__in=visible_to(person)).order_by("-id")
        seats = seats.select_related("project", "result__cell").defer("result__material", "result__traps")
        latest = [Guarded(each.project, each.result.cell.subject, outcome_of(each, each.result)) for each in seats]
    return counts | {"latest": latest}
