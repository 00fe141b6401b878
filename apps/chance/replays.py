"""The audit's part: it makes every draw again, from the entries alone."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from apps.audit.entries import Entry, Finding
from apps.chance import beacon, boosts, rules, seeds
from apps.formats.files import Json
from apps.wording import _

_STEERING = ("project.paused", "project.resumed", "branch.boosted", "beacon.set")
# A boost's end is worked out a moment before its entry is dated.
_SLACK = timedelta(minutes=1)
_MOST_BOOSTS = 200


def _found(code: str, entry: Entry, sentence: str) -> Finding:
    return Finding(code, sentence, entry.number)


class Draws:
    kinds = frozenset({"draws.begun", "work.drawn", "beacon.heard", "cell.checked", *_STEERING})

    def __init__(self) -> None:
        self._chains: list[seeds.Chain] = []
        self._tallies: dict[str, rules.Tally] = {}
        self._boosts: list[boosts.Boost] = []
        self._is_paused = self._has_beacon = False
        self._turn, self._latest = -1, datetime.min.replace(tzinfo=UTC)
        self._draws = self._with_beacon = self._without = self._last_without = 0

    def fold(self, entry: Entry) -> Iterator[Finding]:
        body = entry.body
        self._latest = max(self._latest, entry.at)
        match entry.kind:
            case "draws.begun":
                yield from self._begin(entry)
            case "work.drawn":
                yield from self._draw(entry)
            case "beacon.heard":
                yield from self._hear(entry)
            case "cell.checked" if "branch" in body:
                tally = self._tallies.get(body["branch"], rules.UNTRIED)
                self._tallies[body["branch"]] = rules.after_outcome(tally, is_won="authors" in body)
            case kind if kind in _STEERING:
                yield from self._steer(entry)

    def _begin(self, entry: Entry) -> Iterator[Finding]:
        if len(self._chains) >= seeds.chains_wanted(has_beacon=self._has_beacon):
            said = _("Entry %(number)s begins new secrets before the old ones were used up.", number=entry.number)
            yield _found("draw.restarted", entry, said)
            self._chains.clear()
        self._chains.append(seeds.new_chain(entry.body["commitment"]))
        yield from self._call_round(entry)

    def _call_round(self, entry: Entry) -> Iterator[Finding]:
        if not self._has_beacon or all(chain["round"] for chain in self._chains):
            return
        seeds.call_round(self._chains, entry.at)
        if beacon.round_called_at(entry.at) <= beacon.round_at(self._latest):
            said = _("Entry %(number)s is dated back, so its beacon round was known already.", number=entry.number)
            yield _found("round.known", entry, said)

    def _hear(self, entry: Entry) -> Iterator[Finding]:
        called, signature = entry.body["round"], entry.body["signature"]
        words = {"number": entry.number, "round": called}
        if called not in seeds.awaited(self._chains):
            said = _("Entry %(number)s brings in round %(round)s of the beacon, which was not the one due.", **words)
            yield _found("round.uncalled", entry, said)
            return
        if not beacon.has_signed(called, signature):
            said = _("The beacon did not sign what entry %(number)s gives as its round %(round)s.", **words)
            yield _found("round.forged", entry, said)
        elif entry.at < beacon.time_of(called):
            said = _("Entry %(number)s is dated before its round %(round)s, so the site's clock was behind.", **words)
            yield _found("round.known", entry, said)
        seeds.hear(self._chains, called, signature)

    def _draw(self, entry: Entry) -> Iterator[Finding]:
        body, number = entry.body, entry.number
        self._draws += 1
        if self._is_paused:
            said = _("Entry %(number)s deals work while the project was paused.", number=number)
            yield _found("draw.paused", entry, said)
        if not self._chains:
            said = _("Entry %(number)s draws with a secret that the site had not committed to.", number=number)
            yield _found("draw.secret", entry, said)
            return
        signature = self._chains[0]["signature"]
        if signature:
            self._with_beacon += 1
        elif self._has_beacon:
            self._without, self._last_without = self._without + 1, number
        yield from self._follow(entry)
        seed = seeds.seed_of(body["secret"], signature)
        if (
            list(rules.pick(seed, body["offers"], self._tallies, boosts.in_force(self._boosts, entry.at)))
            != body["drawn"]
        ):
            said = _("Entry %(number)s deals other work than its seed draws.", number=number)
            yield _found("draw.forged", entry, said)

    def _follow(self, entry: Entry) -> Iterator[Finding]:
        """Moves along the chain in use, to the entry's secret."""
        chain, link, steps = self._chains[0], entry.body["secret"], 0
        while link != chain["link"] and steps <= chain["left"]:
            link, steps = seeds.before(link), steps + 1
        if not 0 < steps <= chain["left"]:
            said = _("Entry %(number)s draws with a secret that was not the next one.", number=entry.number)
            yield _found("draw.secret", entry, said)
            return
        if steps > 1:
            words = {"number": entry.number, "count": steps - 1}
            said = _("Entry %(number)s passes over secrets that no draw used. Passed over: %(count)s.", **words)
            yield _found("draw.skipped", entry, said)
        chain["link"], chain["left"] = entry.body["secret"], chain["left"] - steps
        if not chain["left"]:
            del self._chains[0]

    def _steer(self, entry: Entry) -> Iterator[Finding]:
        body, number = entry.body, entry.number
        if body["turn"] <= self._turn:
            said = _("Entry %(number)s uses a turn that an earlier decision had used.", number=number)
            yield _found("decision.replayed", entry, said)
        self._turn = max(self._turn, body["turn"])
        if body["reason"] is not None and not body["reason"].strip():
            yield _found("decision.unexplained", entry, _("Entry %(number)s gives no reason.", number=number))
        if entry.kind == "branch.boosted":
            yield from self._boost(entry)
        elif entry.kind == "beacon.set":
            self._has_beacon = bool(body["on"])
            yield from self._call_round(entry)
        else:
            self._is_paused = entry.kind == "project.paused"

    def _boost(self, entry: Entry) -> Iterator[Finding]:
        body = entry.body
        boost = boosts.Boost(branch=body["feature"], factor=body["factor"], until=body["until"])
        is_timed = boosts.end_of(entry.at - _SLACK) <= boost["until"] <= boosts.end_of(entry.at + _SLACK)
        # The last only bounds the work that a hostile export can cause. No project has the branches to reach it.
        if boost["factor"] in boosts.FACTORS and is_timed and len(self._boosts) < _MOST_BOOSTS:
            self._boosts = boosts.with_boost(self._boosts, boost)
        else:
            said = _("Entry %(number)s gives a boost that the rules do not allow.", number=entry.number)
            yield _found("boost.forbidden", entry, said)

    def compare(self, live: Json) -> Iterator[Finding]:
        sections = [
            ("paused", self._is_paused, _("The site and the entries disagree on whether the project is paused.")),
            ("beacon", self._has_beacon, _("The site and the entries disagree on whether draws use the beacon.")),
            ("secrets", self._chains, _("The site's secrets for later draws are not those that it committed to.")),
            ("tallies", self._tallies, _("The site's counts of each branch's results are not those of the entries.")),
            ("boosts", self._boosts, _("The site's boosts are not those of the entries.")),
        ]
        yield from (Finding(f"{name}.differs", said) for name, due, said in sections if live[name] != due)

    def notes(self) -> Iterator[str]:
        if self._draws:
            counts = {"draws": self._draws, "beacon": self._with_beacon}
            yield _("Draws made again: %(draws)s. With the drand beacon: %(beacon)s.", **counts)
        if self._without:
            yield _(
                "Draws made while the beacon was on and its round was not in: %(count)s. The last is entry %(number)s.",
                count=self._without,
                number=self._last_without,
            )
