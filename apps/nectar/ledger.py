"""The only writer of the books. They are written under the site's lock, and never hold up a project."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Sum
from django.utils import timezone

from apps.audit.entries import SITE
from apps.merit import earning
from apps.merit.earning import Award, Earnings
from apps.merit.lines import lines_of
from apps.merit.postings import (
    COMMONS,
    FOUNDERS_YEARS,
    NOBODY,
    OF_THE_PROJECT,
    SHARES_ISSUED,
    Postings,
    commons_for,
    is_balanced,
    postings_for,
)
from apps.nectar.models import Account, Deed, Posting, Transaction
from apps.nectar.reputations import reckon
from apps.nectar.rows import insert
from apps.projects.models import Project
from apps.registry.chain import append, changing_site
from apps.registry.models import Entry

_ADD_TO_BALANCE = "ON CONFLICT (chain, kind, person) DO UPDATE SET balance = held.balance + excluded.balance"


def founder_until() -> datetime:
    """The founder's years run from the site's first entry."""
    founded = Entry.objects.filter(chain=SITE, number=1).values_list("at", flat=True)
    return next(iter(founded), timezone.now()) + FOUNDERS_YEARS


def enter(earned: Mapping[UUID, Earnings]) -> None:
    """The database refuses an award or a deed that it has already."""
    until, projects = founder_until(), []
    _post([(chain, award, postings_for(award, until)) for chain in earned for award in earned[chain].awards])
    for chain, earnings in earned.items():
        if (public := [award for award in earnings.awards if award.is_public]) or earnings.deeds:
            projects.append({"chain": str(chain), "awards": lines_of(public), "deeds": lines_of(earnings.deeds)})
    if projects:
        insert(
            Deed, ("chain", *earning.Deed._fields), ((chain, *deed) for chain in earned for deed in earned[chain].deeds)
        )
        append(SITE, "nectar.entered", {"projects": projects})
        _top_up_commons()
        reckon([deed for earnings in earned.values() for deed in earnings.deeds])


def _post(transactions: Sequence[tuple[UUID, Award, Postings]]) -> None:
    changes: Counter[tuple[UUID, str, int]] = Counter()
    for chain, _award, postings in transactions:
        if not is_balanced(postings):
            raise ValueError("A transaction does not add up to zero.")
        changes.update({(chain, *account): amount for account, amount in postings.items()})
    balances = [(*place, change) for place, change in changes.items()]
    found = insert(Account, ("chain", "kind", "person", "balance"), balances, on_conflict=_ADD_TO_BALANCE)
    accounts = dict(zip(changes, found, strict=True))
    ids = insert(Transaction, ("chain", *Award._fields), ((chain, *award) for chain, award, _postings in transactions))
    rows = (
        (transaction, accounts[chain, *account], amount)
        for transaction, (chain, _award, postings) in zip(ids, transactions, strict=True)
        for account, amount in postings.items()
    )
    insert(Posting, ("transaction", "account", "amount"), rows)


def _top_up_commons() -> None:
    accounts = Account.objects.filter(person=NOBODY, kind__in=(SHARES_ISSUED, COMMONS))
    sums = dict(accounts.values_list("kind").annotate(Sum("balance")))
    held = sums.get(COMMONS, 0)
    due = commons_for(-sums.get(SHARES_ISSUED, 0) - held)
    if (more := due - held) > 0:
        award = Award(number=due, at=timezone.now(), person=NOBODY, cause=COMMONS, amount=more, is_public=True)
        _post([(SITE, award, {(SHARES_ISSUED, NOBODY): -more, (COMMONS, NOBODY): more})])


def drop_inside(instance: Project, **_signal: object) -> None:
    """Before a project is deleted. What was earned in public is its contributors', and stays.

    What stayed inside has accounts of its own, so it goes without touching any other balance.
    """
    with changing_site():
        Transaction.objects.filter(chain=instance.id, is_public=False).delete()
        Account.objects.filter(chain=instance.id, kind__in=OF_THE_PROJECT).delete()
