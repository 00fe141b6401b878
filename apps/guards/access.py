"""What anyone who may see a project is shown of its guarding. The project must be in scope.

Of a result that waits, they learn only how many verdicts are sealed, as the registry says too. Anything more, such as
how many seats are free or how many have approved, could tell a guard what to say or that their job is a trap.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, F, Min, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit.entries import SITE
from apps.governance.access import published_decisions
from apps.governance.models import Decision
from apps.guards.models import Counterexample, Result, Seat
from apps.guards.opening import guarded
from apps.guards.panels import terms_of
from apps.guards.tallies import records_of
from apps.projects.access import Person, owned_by
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects, prepared
from apps.trust.records import NEWCOMER, PROVEN, Record
from apps.trust.wald import Terms

Standing = Result.Standing

_RECENT_SEATS, MOST_GUARDS = 2000, 50


class Summary(NamedTuple):
    """Of each Bee's latest result."""

    verified: int
    waiting: int
    reopened: int
    """Shown to be wrong, or sent back by the owner, and not yet built again."""
    arbitrated: int
    one_in: int | None
    """The weakest figure among the verified."""

    @property
    def total(self) -> int:
        return self.verified + self.waiting + self.reopened + self.arbitrated


@prepared
def _standings() -> QuerySet[Result, tuple[str, int, int | None]]:
    latest = Result.objects.filter(is_latest=True).values("standing")
    return latest.annotate(count=Count("standing"), least=Min("one_in")).values_list("standing", "count", "least")


def summary_of(project: Project) -> Summary:
    """One query, which reads only an index. It needs no scope."""
    with in_projects(project.id):
        rows = _standings()
    counts = Counter({standing: count for standing, count, _least in rows})
    return Summary(
        verified=counts[Standing.VERIFIED],
        waiting=counts[Standing.WAITING],
        reopened=counts[Standing.REFUTED] + counts[Standing.RETURNED],
        arbitrated=counts[Standing.ARBITRATED],
        one_in=next((least for standing, _count, least in rows if standing == Standing.VERIFIED), None),
    )


class Overview(NamedTuple):
    is_guarded: bool
    terms: Terms
    newcomers: int
    proven: int
    """These two are how many such guards meet the terms."""
    summary: Summary


def overview_of(project: Project) -> Overview:
    terms, is_guarded = terms_of(project), guarded().filter(id=project.id).exists()
    return Overview(is_guarded, terms, terms.guards_of(NEWCOMER.weight), terms.guards_of(PROVEN), summary_of(project))


def latest_results() -> QuerySet[Result]:
    own = ("project", "number", "round", "standing", "approvals", "one_in", "stalls", "opened")
    found = Result.objects.filter(is_latest=True).select_related("cell").only(*own, "cell__kind", "cell__subject")
    return found.order_by("-number")


def stalled(now: datetime) -> QuerySet[Result]:
    """Those on which the owner may rule, the oldest first."""
    return latest_results().filter(standing=Standing.WAITING, stalls__lte=now).reverse()


class Shown(NamedTuple):
    result: Result
    sealed: int
    reason: str
    """The owner's, if they ruled on it and the reader may know why."""

    @property
    def one_in(self) -> int | None:
        return self.result.one_in if self.result.standing == Standing.VERIFIED else None


def shown(reader: Person, project: Project, results: Iterable[Result]) -> list[Shown]:
    """For a page of `latest_results`."""
    page = list(results)
    sealed = Counter(Seat.objects.filter(result__in=page).exclude(sealed=None).values_list("result", flat=True))
    ruled = {each.id: each.cell.label for each in page if each.standing in (Standing.ARBITRATED, Standing.RETURNED)}
    rulings = published_decisions(reader, project).filter(kind=Decision.Kind.ARBITRATED, subject__in=ruled.values())
    reasons = dict(rulings.order_by("id").values_list("subject", F("told")))
    return [Shown(each, sealed[each.id], reasons.get(ruled.get(each.id)) or "") for each in page]


class Guard(NamedTuple):
    person: int
    name: str
    """Empty if the account is deleted."""
    record: Record

    @property
    def weight(self) -> int:
        """As it is counted."""
        return max(0, self.record.weight)

    @property
    def rank(self) -> str:
        return "benched" if self.record.is_benched else "proven" if self.record.is_proven else "unproven"

    @property
    def rank_name(self) -> str:
        return {"benched": _("Gets only traps"), "proven": _("Proven"), "unproven": _("Being tested")}[self.rank]


def guards_of(project: Project) -> list[Guard]:
    """The most active of late, each with the record by which the project weighs them, the weightiest first."""
    recent = list(
        Seat.objects.exclude(sealed=None).order_by("-id").values_list("person", "is_sitewide")[:_RECENT_SEATS]
    )
    people = [person for person, _count in Counter(person for person, _is in recent).most_common(MOST_GUARDS)]
    chains = {person: SITE if is_sitewide else project.id for person, is_sitewide in reversed(recent)}
    records, names = (
        records_of(people, project.id),
        dict(User.objects.filter(id__in=people).values_list("id", "username")),
    )
    found = [Guard(each, names.get(each, ""), records.get((chains[each], each), NEWCOMER)) for each in people]
    return sorted(found, key=lambda guard: -guard.record.weight)


def own_guard(person: User) -> Guard:
    """With their record in public projects. It needs no scope."""
    return Guard(person.pk, person.username, records_of([person.pk], SITE).get((SITE, person.pk), NEWCOMER))


def history_of(person: User) -> dict[str, object]:
    """For the export of a person's data. It names no project, and leaves out a seat that they still hold."""
    with across_projects():
        return {
            "record": own_guard(person).record._asdict(),
            "verdicts": list(Seat.objects.filter(person=person.pk).exclude(sealed=None).values("sealed", "mark")),
            "counterexamples": list(Counterexample.objects.filter(person=person.pk).values("created", "status")),
        }


class Stall(NamedTuple):
    id: UUID
    slug: str
    name: str
    bees: int


@prepared
def _stalls(owner: int, now: datetime) -> QuerySet[Result, tuple[UUID, str, str, int]]:
    theirs = owned_by(User(pk=owner)).filter(is_taken_down=False) & guarded()
    found = stalled(now).filter(project__in=theirs.values("id")).order_by("project__name")
    return found.values_list("project", "project__slug", "project__name").annotate(bees=Count("id"))


def stalls_for(user: Person) -> list[Stall]:
    """Their projects in which Bees wait for a ruling. An owner who is alone again is not asked. It needs no scope."""
    with across_projects():
        return list(map(Stall._make, _stalls(user.pk, timezone.now()))) if user.pk else []
