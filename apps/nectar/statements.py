"""The live books, for the audit to compare with the entries. apps/merit/replays.py reads them."""

from collections import defaultdict
from uuid import UUID

from django.db.models import Count, QuerySet, Sum

from apps.formats.files import Json
from apps.merit import earning
from apps.merit.lines import lines_of
from apps.merit.postings import OF_THE_PROJECT
from apps.merit.trophies import trophies_of_all
from apps.nectar.access import paid_through
from apps.nectar.ledger import founder_until
from apps.nectar.models import Account, Deed, Posting, Repute, Transaction


def _accounts(accounts: QuerySet[Account]) -> list[Json]:
    posted = dict(Posting.objects.filter(account__in=accounts).values_list("account").annotate(Sum("amount")))
    rows = accounts.order_by("id").values_list("id", "chain", "kind", "person", "balance")
    return [[str(chain), *rest, posted.get(account, 0)] for account, chain, *rest in rows]


def of_project(chain: UUID) -> Json:
    postings, rows = defaultdict(list), Posting.objects.filter(transaction__chain=chain).order_by("id")
    for transaction, *posting in rows.values_list("transaction", "account__kind", "account__person", "amount"):
        postings[transaction].append(posting)
    awards = Transaction.objects.filter(chain=chain).order_by("id").values_list("id", *earning.Award._fields)
    deeds = Deed.objects.filter(chain=chain).order_by("id").values_list(*earning.Deed._fields)
    return {
        "through": paid_through(chain),
        "founder_until": founder_until().isoformat(),
        "transactions": [[*lines_of([earning.Award._make(row[1:])]), postings[row[0]]] for row in awards],
        "accounts": _accounts(Account.objects.filter(chain=chain)),
        "deeds": lines_of(map(earning.Deed._make, deeds)),
    }


def of_site(_chain: UUID) -> Json:
    """Nothing that stays inside a project is here."""
    deeds: dict[int, dict[str, int]] = defaultdict(dict)
    for person, kind, count in Deed.objects.values_list("person", "kind").annotate(Count("id")):
        deeds[person][kind] = count
    reputes = Repute.objects.order_by("person")
    trophies = trophies_of_all(deeds, {each.person: each.since for each in reputes if each.since})
    return {
        "accounts": _accounts(Account.objects.exclude(kind__in=OF_THE_PROJECT)),
        "reputations": [[each.person, each.reputation] for each in reputes],
        "trophies": [[person, name, count] for (person, name), count in sorted(trophies.items())],
    }
