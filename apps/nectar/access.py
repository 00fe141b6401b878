"""What the pages and the API show of the ledger. Each takes the same number of queries for any size."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Count, Q, QuerySet, Sum
from django.http import Http404

from apps.accounts.models import User
from apps.formats.files import Json
from apps.formats.text import legible
from apps.merit.postings import COMMONS, FOUNDER, INSIDE, NECTAR, NECTAR_ISSUED, NOBODY, SHARES, SHARES_ISSUED
from apps.merit.trophies import trophies_for
from apps.nectar.ledger import founder_until
from apps.nectar.models import Account, Cursor, Deed, Repute, Transaction
from apps.nectar.reputations import reputation_from, reputation_of
from apps.nectar.wording import Trophy, cause_of, shelf_of
from apps.projects.access import listed, visible_to
from apps.projects.models import Project
from apps.registry.models import Entry

MOST_RECENT, MOST_LEADERS = 20, 20


@dataclass(frozen=True)
class Earned:
    at: datetime
    cause: str
    sentence: str
    amount: int
    is_public: bool
    project: Project | None
    """None if it is gone, or the reader may no longer see it."""
    entry: int | None


@dataclass(frozen=True)
class Record:
    name: str
    nectar: int
    shares: int
    inside: int
    reputation: int
    trophies: list[Trophy]
    recent: list[Earned]


@dataclass(frozen=True)
class Leader:
    name: str
    nectar: int
    shares: int
    projects: int


@dataclass(frozen=True)
class Books:
    nectar_issued: int
    shares: int
    contributors: int
    commons: int
    founder: int
    founder_until: datetime
    leaders: list[Leader]


def _in_listed() -> Q:
    return Q(chain__in=listed().values("id"))


def has_public_record(person: int) -> bool:
    return Account.objects.filter(_in_listed(), person=person, kind=NECTAR).exists()


def own_record(person: User) -> Record:
    return _record(person, is_own=True)


def public_record(name: str) -> Record:
    """Only what listed projects show already. Someone who has earned nothing in one looks like nobody at all."""
    person = User.objects.filter(username=legible(name)).first()
    if not has_public_record(person.pk if person else NOBODY) or person is None:
        raise Http404
    return _record(person, is_own=False)


def _record(person: User, *, is_own: bool) -> Record:
    chains = Q() if is_own else _in_listed()
    held = _sums(Account.objects.filter(chains, person=person.pk, kind__in=(NECTAR, SHARES, INSIDE)))
    done = Deed.objects.filter(chains, person=person.pk)
    deeds = dict(done.values_list("kind").annotate(Count("id")))
    earlier = Repute.objects.filter(since__lt=Repute.objects.filter(person=person.pk).values("since")[:1]).count()
    awards = Transaction.objects.filter(Q() if is_own else chains & Q(is_public=True), person=person.pk)
    return Record(
        name=person.username,
        nectar=held.get(NECTAR, 0),
        shares=held.get(SHARES, 0),
        inside=held.get(INSIDE, 0) if is_own else 0,
        reputation=reputation_of(person.pk) if is_own else reputation_from(done),
        trophies=shelf_of(trophies_for(deeds, people_before=earlier), deeds),
        recent=_told(list(awards.order_by("-at", "-id")[:MOST_RECENT]), visible_to(person) if is_own else listed()),
    )


def _sums(accounts: QuerySet[Account]) -> dict[str, int]:
    return dict(accounts.values_list("kind").annotate(Sum("balance")))


def _told(awards: list[Transaction], projects: QuerySet[Project]) -> list[Earned]:
    """The name of a cell is in its project's registry, and goes when the project does."""
    seen = projects.only("slug", "name").in_bulk({award.chain for award in awards})
    places = [Q(chain=award.chain, number=award.number) for award in awards if award.chain in seen]
    entries = Entry.objects.filter(Q(Q(pk__in=[]), *places, _connector=Q.OR), body__isnull=False)
    labels = {
        (chain, number): json.loads(text).get("cell", "")
        for chain, number, text in entries.values_list("chain", "number", "body__text")
    }
    return [
        Earned(
            at=award.at,
            cause=award.cause,
            sentence=cause_of(award.cause, labels.get((award.chain, award.number), "")),
            amount=award.amount,
            is_public=award.is_public,
            project=seen.get(award.chain),
            entry=award.number if award.chain in seen else None,
        )
        for award in awards
    ]


def all_of(person: User) -> Json:
    """For the download of their own data."""
    record = own_record(person)
    awards = Transaction.objects.filter(person=person.pk).order_by("at", "id")
    deeds = Deed.objects.filter(person=person.pk).order_by("at", "id")
    return {
        **{name: getattr(record, name) for name in ("nectar", "shares", "inside", "reputation")},
        "trophies": {trophy.code: trophy.count for trophy in record.trophies if trophy.count},
        "awards": list(awards.values("at", "cause", "amount", "is_public")),
        "deeds": list(deeds.values("at", "kind")),
    }


def nectar_in(chain: UUID, people: Iterable[int | None]) -> dict[int | None, tuple[int, bool]]:
    """What each holds from one project, and whether any of it is from public work."""
    accounts = Account.objects.filter(chain=chain, kind__in=(NECTAR, INSIDE), person__in=list(filter(None, people)))
    rows = accounts.values_list("person").annotate(Sum("balance"), public=Count("id", filter=Q(kind=NECTAR)))
    return {person: (amount, bool(public)) for person, amount, public in rows}


def paid_through(chain: UUID) -> int:
    """The last entry of a project's that the books hold. Paying does not change the project itself."""
    return next(iter(Cursor.objects.filter(project=chain).values_list("number", flat=True)), 0)


def site_books() -> Books:
    """The totals count all work that was public when it was done. The leaders are of listed projects alone."""
    held = _sums(Account.objects.filter(person=NOBODY, kind__in=(NECTAR_ISSUED, SHARES_ISSUED, COMMONS, FOUNDER)))
    shares, commons, founder = -held.get(SHARES_ISSUED, 0), held.get(COMMONS, 0), held.get(FOUNDER, 0)
    return Books(
        nectar_issued=-held.get(NECTAR_ISSUED, 0),
        shares=shares,
        contributors=shares - commons - founder,
        commons=commons,
        founder=founder,
        founder_until=founder_until(),
        leaders=_leaders(),
    )


def _leaders() -> list[Leader]:
    # Leaving out the unlisted lets the database read one index in order, which is twenty times as fast.
    unlisted = Account.objects.filter(person=NOBODY, kind=NECTAR_ISSUED).exclude(_in_listed())
    accounts = Account.objects.exclude(chain__in=unlisted.values("chain"))
    earners = accounts.filter(kind=NECTAR).values_list("person").annotate(held=Sum("balance"), projects=Count("kind"))
    top = list(earners.filter(person__in=User.objects.values("id")).order_by("-held", "person")[:MOST_LEADERS])
    people = [person for person, _held, _projects in top]
    shares = dict(accounts.filter(kind=SHARES, person__in=people).values_list("person").annotate(Sum("balance")))
    names = dict(User.objects.filter(id__in=people).values_list("id", "username"))
    return [
        Leader(names[person], held, shares.get(person, 0), projects)
        for person, held, projects in top
        if person in names
    ]
