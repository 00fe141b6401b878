"""The only writer of the books. A project's rows are written under its lock, and public ones under the site's too."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Sum
from django.utils import timezone

from apps.audit.entries import SITE
from apps.merit import earning
from apps.merit.lines import lines_of
from apps.merit.postings import (
    COMMONS,
    FOUNDERS_YEARS,
    NOBODY,
    OF_THE_PROJECT,
    SHARES_ISSUED,
    Postings,
    balances_of,
    commons_for,
    is_balanced,
    postings_for,
)
from apps.nectar.models import Account, Deed, Posting, Transaction
from apps.nectar.reputations import reckon
from apps.projects.models import Project
from apps.registry.chain import append, changing_site
from apps.registry.models import Entry


def founder_until() -> datetime:
    """The founder's years run from the site's first entry, which the first public award makes if nothing else has."""
    founded = Entry.objects.filter(chain=SITE, number=1).values_list("at", flat=True)
    return next(iter(founded), timezone.now()) + FOUNDERS_YEARS


def enter(chain: UUID, awards: Sequence[earning.Award], deeds: Sequence[earning.Deed]) -> None:
    """Call it inside `changing`. The database refuses an award or a deed that it has already."""
    public = [award for award in awards if award.is_public]
    until = founder_until()
    _post(chain, [(Transaction(chain=chain, **award._asdict()), postings_for(award, until)) for award in awards])
    Deed.objects.bulk_create(Deed(chain=chain, **deed._asdict()) for deed in deeds)
    if public or deeds:
        with changing_site():
            append(SITE, "nectar.entered", {"chain": str(chain), "awards": lines_of(public), "deeds": lines_of(deeds)})
            _top_up_commons()
            reckon(deeds)


def _post(chain: UUID, transactions: Sequence[tuple[Transaction, Postings]]) -> None:
    if not transactions:
        return
    if not all(is_balanced(postings) for _transaction, postings in transactions):
        raise ValueError("A transaction does not add up to zero.")
    changes = balances_of(postings for _transaction, postings in transactions)
    known = Account.objects.filter(chain=chain, person__in={person for _kind, person in changes})
    before = {(kind, person): balance for kind, person, balance in known.values_list("kind", "person", "balance")}
    accounts = {
        name: Account(chain=chain, kind=name[0], person=name[1], balance=before.get(name, 0) + change)
        for name, change in changes.items()
    }
    Account.objects.bulk_create(
        accounts.values(), update_conflicts=True, unique_fields=["chain", "kind", "person"], update_fields=["balance"]
    )
    Transaction.objects.bulk_create(transaction for transaction, _postings in transactions)
    Posting.objects.bulk_create(
        Posting(transaction=transaction, account=accounts[name], amount=amount)
        for transaction, postings in transactions
        for name, amount in postings.items()
    )


def _top_up_commons() -> None:
    accounts = Account.objects.filter(person=NOBODY, kind__in=(SHARES_ISSUED, COMMONS))
    sums = dict(accounts.values_list("kind").annotate(Sum("balance")))
    held = sums.get(COMMONS, 0)
    due = commons_for(-sums.get(SHARES_ISSUED, 0) - held)
    if (more := due - held) > 0:
        transaction = Transaction(
            chain=SITE, number=due, at=timezone.now(), person=NOBODY, cause=COMMONS, amount=more, is_public=True
        )
        _post(SITE, [(transaction, {(SHARES_ISSUED, NOBODY): -more, (COMMONS, NOBODY): more})])


def drop_inside(instance: Project, **_signal: object) -> None:
    """Before a project is deleted. What was earned in public is its contributors', and stays.

    What stayed inside has accounts of its own, so it goes without touching any other balance.
    """
    Transaction.objects.filter(chain=instance.id, is_public=False).delete()
    Account.objects.filter(chain=instance.id, kind__in=OF_THE_PROJECT).delete()
