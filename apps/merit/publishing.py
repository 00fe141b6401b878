"""An app's or a library's first publication pays a bonus, at most the work behind it, and the owner's part."""

from collections import Counter

from apps.merit import scouting
from apps.merit.amounts import BONUS, MOST_BONUS, OWNERS_PART, OWNERS_PERCENT, split
from apps.merit.deeds import FINISHED
from apps.merit.earning import Earnings, Facts


def publish(earnings: Earnings, facts: Facts) -> None:
    is_listed = bool(facts.get("listed"))
    scouting.finish_all(earnings, is_listed)
    if not earnings.memory.is_published:
        earnings.memory.is_published = True
        scouting.pay_heights(earnings, is_listed)
        _celebrate(earnings, is_listed)


def _celebrate(earnings: Earnings, is_listed: bool) -> None:
    """Anyone may read a public award, so one would give away that a project was published after it went private."""
    memory = earnings.memory
    public, inside = Counter(memory.public_work), Counter(memory.inside_work)
    books = {True: public, False: inside} if is_listed else {False: public + inside}
    work = {(int(person), is_public): amount for is_public in books for person, amount in books[is_public].items()}
    for (person, is_public), amount in split(min(MOST_BONUS, sum(work.values())), dict(sorted(work.items()))).items():
        earnings.give(person, BONUS, amount, is_public)
        if is_public:
            earnings.credit(person, FINISHED)
    for owner in memory.owners[-1:]:
        for is_public, book in books.items():
            others = sum(amount for person, amount in book.items() if int(person) not in memory.owners)
            earnings.give(owner, OWNERS_PART, others * OWNERS_PERCENT // 100, is_public)
