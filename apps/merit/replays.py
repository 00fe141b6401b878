"""Holds the live books to the entries.

A project's chain shows what its work earned. The site's chain lists all public earnings again, which outlive their
projects, and from which the shares, the Commons, reputations and trophies follow.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from apps.audit.entries import SITE, Entry, Finding
from apps.audit.links import FOUNDED
from apps.formats.files import Json
from apps.merit.deeds import CONTRIBUTIONS
from apps.merit.earning import Award, Deed, Earnings
from apps.merit.lines import awards_in, deeds_in
from apps.merit.postings import (
    COMMONS,
    FOUNDERS_YEARS,
    NOBODY,
    OF_SHARES,
    SHARES_ISSUED,
    balances_of,
    commons_for,
    is_balanced,
    postings_for,
)
from apps.merit.reputation import START, reputation_after
from apps.merit.rules import RULES, take
from apps.merit.trophies import trophies_of_all
from apps.wording import _

# Awards trail their entries by seconds, or for as long as no worker runs.
_PATIENCE = timedelta(days=1)

Place = tuple[str, str, int]
"""An account: its chain, its kind and its person."""


def _differences(due: Mapping[Any, Any], found: Mapping[Any, Any], absent: Any = 0) -> Iterator[tuple[Any, Any, Any]]:
    for key in sorted({*due, *found}):
        if due.get(key, absent) != found.get(key, absent):
            yield key, due.get(key, absent), found.get(key, absent)


def _award_findings(due: Iterable[Award], found: Iterable[Award]) -> Iterator[Finding]:
    for award, wanted, held in _differences(Counter(due), Counter(found)):
        words = {"person": award.person, "amount": award.amount, "number": award.number}
        if held > wanted:
            said = _("Person %(person)s was given %(amount)s mg of nectar that entry %(number)s did not earn.", **words)
            yield Finding("nectar.minted", said, award.number)
        else:
            said = _("Person %(person)s lacks %(amount)s mg of nectar that entry %(number)s earned.", **words)
            yield Finding("nectar.missing", said, award.number)


def _name(chain: str, kind: str, person: int) -> str:
    return f"{chain}/{kind}/{person}" if person else f"{chain}/{kind}"


def _account_findings(due: Mapping[Place, int], accounts: Json) -> Iterator[Finding]:
    """Where one account has gained just what another has lost, it was moved."""
    found = {(chain, kind, person): balance for chain, kind, person, balance, _posted in accounts}
    gaps = {place: held - wanted for place, wanted, held in _differences(due, found)}
    net: Counter[str] = Counter()
    for place, gap in gaps.items():
        net[place[1]] += gap
    for place, gap in gaps.items():
        kind = place[1]
        how = "moved" if net[kind] == 0 else "minted" if gap > 0 else "missing"
        code = "commons.differs" if kind == COMMONS else f"{'shares' if kind in OF_SHARES else 'nectar'}.{how}"
        words = {"account": _name(*place), "held": found.get(place, 0), "due": due.get(place, 0)}
        yield Finding(code, _("The account %(account)s holds %(held)s, but the entries give %(due)s.", **words))
    for chain, kind, person, balance, posted in accounts:
        if balance != posted:
            words = {"account": _name(chain, kind, person), "held": balance, "sum": posted}
            said = _("The account %(account)s holds %(held)s, but its postings add up to %(sum)s.", **words)
            yield Finding("ledger.unbalanced", said)


def _due(chain: str, awards: Iterable[Award], founder_until: datetime) -> dict[Place, int]:
    balances = balances_of(postings_for(award, founder_until) for award in awards)
    return {(chain, *account): amount for account, amount in balances.items()}


class ProjectBooks:
    kinds = frozenset(RULES)

    def __init__(self) -> None:
        self._earnings = Earnings()
        self._last: Entry | None = None

    def fold(self, entry: Entry) -> Iterable[Finding]:
        self._last = entry
        take(self._earnings, entry.number, entry.at, entry.kind, entry.body)
        return []

    def compare(self, live: Json) -> Iterator[Finding]:
        awards = [award for award in self._earnings.awards if award.number <= live["through"]]
        waiting = self._earnings.awards[len(awards) :]
        if waiting and self._last and self._last.at - waiting[0].at > _PATIENCE:
            yield from _award_findings(waiting, [])
        found = awards_in(line for line, _postings in live["transactions"])
        yield from _award_findings(awards, found)
        # The site's own replay holds this date to the site's first entry.
        founder_until = datetime.fromisoformat(live["founder_until"])
        for award, (_line, rows) in zip(found, live["transactions"], strict=True):
            postings = {(kind, person): amount for kind, person, amount in rows}
            if not is_balanced(postings):
                said = _("The postings for entry %(number)s do not add up to zero.", number=award.number)
                yield Finding("ledger.unbalanced", said, award.number)
            elif postings != postings_for(award, founder_until):
                said = _("The award for entry %(number)s went to the wrong accounts.", number=award.number)
                yield Finding("nectar.moved", said, award.number)
        chain = str(self._last.chain) if self._last else ""
        yield from _account_findings(_due(chain, awards, founder_until), live["accounts"])
        deeds = Counter(deed for deed in self._earnings.deeds if deed.number <= live["through"])
        for deed, _wanted, _held in _differences(deeds, Counter(deeds_in(live["deeds"]))):
            words = {"person": deed.person, "number": deed.number}
            said = _("The site and entry %(number)s disagree about what person %(person)s did.", **words)
            yield Finding("deed.differs", said, deed.number)


class SiteBooks:
    kinds = frozenset({FOUNDED, "nectar.entered"})

    def __init__(self) -> None:
        self._founder_until: datetime | None = None
        self._awards: dict[str, set[Award]] = defaultdict(set)
        self._deeds: dict[int, list[Deed]] = defaultdict(list)

    def fold(self, entry: Entry) -> Iterable[Finding]:
        if entry.kind == FOUNDED:
            self._founder_until = self._founder_until or entry.at + FOUNDERS_YEARS
            return []
        is_repeated = False
        # An entry with no list of projects is itself of one.
        for earned in entry.body.get("projects", [entry.body]):
            awards = awards_in(earned["awards"])
            is_repeated |= not self._awards[earned["chain"]].isdisjoint(awards)
            self._awards[earned["chain"]].update(awards)
            for deed in deeds_in(earned["deeds"]):
                self._deeds[deed.person].append(deed)
        return [Finding("nectar.minted", _("An award was entered twice."), entry.number)] if is_repeated else []

    def compare(self, live: Json) -> Iterator[Finding]:
        due: dict[Place, int] = {}
        for chain, awards in self._awards.items():
            if self._founder_until is None:
                raise ValueError("The site's chain has awards, and no first entry.")
            due |= _due(chain, awards, self._founder_until)
        commons = commons_for(-sum(amount for place, amount in due.items() if place[1] == SHARES_ISSUED))
        due |= {(str(SITE), COMMONS, NOBODY): commons, (str(SITE), SHARES_ISSUED, NOBODY): -commons}
        yield from _account_findings(due, live["accounts"])
        yield from self._people_findings(live)

    def _people_findings(self, live: Json) -> Iterator[Finding]:
        kinds = {person: [deed.kind for deed in done] for person, done in self._deeds.items()}
        reputations = {person: reputation_after(done) for person, done in kinds.items()}
        for person, wanted, held in _differences(reputations, dict(live["reputations"]), START):
            words = {"person": person, "held": held, "due": wanted}
            said = _("Person %(person)s has a reputation of %(held)s, but the entries give %(due)s.", **words)
            yield Finding("reputation.differs", said)
        times = {
            person: [each.at for each in done if each.kind in CONTRIBUTIONS] for person, done in self._deeds.items()
        }
        since = {person: min(its) for person, its in times.items() if its}
        trophies = trophies_of_all({person: Counter(done) for person, done in kinds.items()}, since)
        found = {(person, name): count for person, name, count in live["trophies"]}
        for (person, name), wanted, held in _differences(trophies, found):
            words = {"person": person, "name": name, "held": held, "due": wanted}
            said = _("Person %(person)s has %(held)s of the trophy %(name)s, but the entries give %(due)s.", **words)
            yield Finding("trophy.differs", said)
