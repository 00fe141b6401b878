"""How an award is written in the books. Nectar and shares each sum to zero against their issuing accounts."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

from apps.merit.amounts import GRAM, SHARE
from apps.merit.earning import Award

NOBODY = 0
"""In place of a person's number, for an account that is no person's."""

NECTAR, CRYSTAL, NECTAR_ISSUED = "nectar", "crystal", "nectar.issued"
INSIDE, INSIDE_ISSUED = "inside", "inside.issued"
SHARES, FOUNDER, COMMONS, SHARES_ISSUED = "shares", "founder", "commons", "shares.issued"

OF_SHARES = (SHARES, FOUNDER, COMMONS, SHARES_ISSUED)
OF_THE_PROJECT = (INSIDE, INSIDE_ISSUED)

FOUNDERS_YEARS = timedelta(days=4 * 365)

Postings = dict[tuple[str, int], int]
"""An amount for each account, which is named by its kind and its person."""


def postings_for(award: Award, founder_until: datetime) -> Postings:
    """A tenth of public nectar crystallises, at one share a gram. The founder's 2% come out of those shares."""
    if not award.is_public:
        return {(INSIDE_ISSUED, NOBODY): -award.amount, (INSIDE, award.person): award.amount}
    crystal = award.amount // 10
    shares = crystal * (SHARE // GRAM)
    founders = shares * 2 // 100 if award.at < founder_until else 0
    postings = {
        (NECTAR_ISSUED, NOBODY): -award.amount,
        (NECTAR, award.person): award.amount - crystal,
        (CRYSTAL, NOBODY): crystal,
        (SHARES_ISSUED, NOBODY): -shares,
        (SHARES, award.person): shares - founders,
        (FOUNDER, NOBODY): founders,
    }
    return {account: amount for account, amount in postings.items() if amount}


def commons_for(others: int) -> int:
    """30% of all shares, given the other 70%. It is worked out from the total, so that rounding never adds up."""
    return others * 3 // 7


def balances_of(transactions: Iterable[Postings]) -> Postings:
    balances: Counter[tuple[str, int]] = Counter()
    for postings in transactions:
        balances.update(postings)
    return dict(balances)


def is_balanced(postings: Postings) -> bool:
    shares = sum(amount for (kind, _person), amount in postings.items() if kind in OF_SHARES)
    return shares == 0 == sum(postings.values())
