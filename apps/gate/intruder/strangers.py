"""Surveys what a stranger can read or change beyond the plan's rules, and the least that they need for it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from apps.formats.files import Json
from apps.gate.intruder.knowledge import Need, holds, places, plain
from apps.gate.intruder.moments import Moment, contents, refusal
from apps.gate.intruder.spy import Attempt, Spy, Tools, stranger, verb_of
from apps.runtime.storage import EVERYONE

FEEDS = "app.json"
STRANGERS = ("visitor", "signedIn")


class Deed(NamedTuple):
    target: str
    """The Dance that allows it, or FEEDS."""
    verb: str
    """see, add, change, remove, learn, overhear, or pose (as another person)."""
    collection: str | None
    through: str
    """The feed, or the Dance that a person sets off."""
    field: str = ""
    of_others: bool = False
    """Whether the record that it changes names another person."""


class Means(NamedTuple):
    need: Need
    signed_in: bool


def deeds(attempt: Attempt) -> Iterator[Deed]:
    if attempt.steps:
        yield from _changes(attempt)
        yield from _poses(attempt)
        yield from _lessons(attempt)


def _changes(attempt: Attempt) -> Iterator[Deed]:
    moment = attempt.spy.moment
    for change, by in attempt.overreaches:
        deed = Deed(by.dance, verb_of(change), change.collection, by.action)
        if not change.before:
            yield deed
        # What they do to a record of their own making harms nobody.
        elif moment.storage.record(change.collection, change.record_id) and not attempt.names_them(change.before.data):
            old, new = change.before.data, change.after.data if change.after else change.before.data
            deed = deed._replace(of_others=any(leaf in moment.ids for _place, leaf in places(old)))
            fields = [field for field in old | new if old.get(field) != new.get(field)]
            yield from (deed._replace(field=field) for field in fields or [""])


def _poses(attempt: Attempt) -> Iterator[Deed]:
    spy = attempt.spy
    for change in attempt.commit.changes:
        if change.after and not change.before and not attempt.names_them(record := change.after.data):
            authors = sorted(spy.tools.habits.authors.get(change.collection, ()))
            if any(record.get(field) in spy.moment.ids for field in authors):
                writer = attempt.writer(change.collection)
                yield Deed(writer.dance, "pose", change.collection, writer.action)


def _lessons(attempt: Attempt) -> Iterator[Deed]:
    if not any(leaf for _place, leaf in places([attempt.told, attempt.shown])):
        return
    # An echo of what they gave tells them nothing, even if it has been tidied.
    given = [plain(leaf) for _place, leaf in places(list(attempt.honeys))]
    for collection, field, value in attempt.spy.secrets:
        if plain(value) not in given and attempt.reveals(str(value)):
            yield Deed(attempt.culprit.dance, "learn", collection, attempt.culprit.action, field)


class Survey:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self.found: dict[Deed, Means] = {}
        self._dances = tools.server.program.dances
        self._skips_rules = any("as" in step for dance in self._dances.values() for step in dance["steps"].values())

    def run(self) -> None:
        self._overhear()
        for moment in self._moments():
            for role in STRANGERS:
                spy = Spy(self._tools, moment, stranger(role))
                self._watch(spy)
                self._intrude(spy)

    def _moments(self) -> Iterator[Moment]:
        """Those with something that no earlier one had."""
        habits = self._tools.habits
        seen: set[str] = set()
        for scene in (scene for scenes in habits.scenes.values() for scene in scenes):
            for moment in (scene.before, scene.after):
                if not (traits := moment.traits(habits.states)) <= seen:
                    seen |= traits
                    yield moment

    def _is_settled(self, deed: Deed, spy: Spy) -> bool:
        return deed in self.found and self.found[deed] <= Means(Need(), spy.user["role"] != "visitor")

    def _keep(self, deed: Deed, need: Need, spy: Spy) -> None:
        means = Means(need, spy.user["role"] != "visitor")
        self.found[deed] = min(means, self.found.get(deed, means))

    def _announcer(self, traces: list[Json]) -> str | None:
        """A chain that ends in a Dance which keeps no log is put down to the last one that does."""
        return next((trace["dance"] for trace in reversed(traces) if trace["dance"] in self._dances), None)

    def _overhear(self) -> None:
        """What the examples themselves send to everyone reaches any stranger who has the app open."""
        for _before, turn, after in (scene for scenes in self._tools.habits.scenes.values() for scene in scenes):
            if (announced := contents(turn.commit, [EVERYONE])) and (dance := self._announcer(turn.commit.traces)):
                spy = Spy(self._tools, replace(after, announced=()), stranger("visitor"))
                for collection, field, value in spy.secrets:
                    if holds(announced, str(value)) and not holds(self._dances[dance], str(value)):
                        self._keep(Deed(dance, "overhear", collection, dance, field), Need(), spy)

    def _watch(self, spy: Spy) -> None:
        for name, feed in self._tools.server.feeds.items():
            if "as" in feed:
                self._watch_feed(spy, name, feed)

    def _watch_feed(self, spy: Spy, name: str, feed: Json) -> None:
        server, deed = self._tools.server, Deed(FEEDS, "see", feed["collection"], name)

        def leaks(page: Json) -> bool:
            asked = spy.moment, spy.user, name, page
            return server.watch(*asked) != server.watch(*asked, by_the_rules=True)

        for page in self._tools.forger.pages(feed, spy.moment):
            if not self._is_settled(deed, spy) and leaks(page):
                self._keep(deed, spy.knowledge.least_need(page, leaks), spy)

    def _intrude(self, spy: Spy) -> None:
        forger = self._tools.forger
        refused: list[Json] = []
        footholds: dict[str, Json] = {}
        for name in forger.types:
            for payload in forger.payloads(name, spy.moment, spy.user):
                attempt = self._try(spy, honey := {"type": name, "payload": payload})
                if refusal(attempt.commit):
                    refused += [honey] if attempt.steps else []
                elif any(each.after and attempt.names_them(each.after.data) for each in attempt.commit.changes):
                    footholds.setdefault(name, honey | {"payload": spy.knowledge.within_reach(payload)})
        if self._skips_rules and refused and footholds:
            settled = self._settle_in(spy, list(footholds.values()))
            for honey in refused:
                self._try(settled, honey)

    def _settle_in(self, spy: Spy, footholds: list[Json]) -> Spy:
        """The stranger after doing what anyone may, such as saving a name, which other actions may ask for first."""
        moment = spy.moment
        for honey in footholds:
            attempt = Spy(self._tools, moment, spy.user).send(honey)
            moment = moment if attempt.overreaches else attempt.after
        return Spy(self._tools, moment, spy.user, footholds)

    def _try(self, spy: Spy, honey: Json) -> Attempt:
        attempts = list(spy.follow(honey))
        for attempt in attempts:
            for deed in dict.fromkeys(deeds(attempt)):
                if not self._is_settled(deed, spy):
                    self._keep(deed, self._need(spy, honey, deed), spy)
        return attempts[0]

    def _need(self, spy: Spy, honey: Json, deed: Deed) -> Need:
        def works(payload: Json) -> bool:
            return any(deed in deeds(attempt) for attempt in spy.follow(honey | {"payload": payload}))

        return spy.knowledge.least_need(honey["payload"], works)
