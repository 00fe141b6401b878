"""One person at one moment: what they know, what is kept from them, and what their forged Honey achieves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from apps.formats.capabilities.base import is_supplied
from apps.formats.files import Json
from apps.formats.system_bees import STORE_READS
from apps.gate.intruder.forgery import Forger
from apps.gate.intruder.habits import Habits
from apps.gate.intruder.knowledge import Knowledge, field_at, holds, made_up, places, plain, put
from apps.gate.intruder.moments import Moment, contents, is_borrowed, snapshot
from apps.gate.intruder.server import TAB, Server
from apps.runtime.access import names
from apps.runtime.audience import Viewer
from apps.runtime.storage import Change, Commit, Row

_MOST_SEQUELS = 4
_MOST_SECRETS = 200


def stranger(role: str) -> Json:
    return {"id": "5" * 24, "name": "" if role == "visitor" else "Stranger", "role": role}


class Tools(NamedTuple):
    server: Server
    habits: Habits
    forger: Forger


class Ran(NamedTuple):
    """A step that ran, and the Dance that the Honey reached on its way there."""

    action: str
    dance: str
    step: str


class Overreach(NamedTuple):
    """A change that the plan's rules do not allow this person, and the step that made it as the app."""

    change: Change
    by: Ran


class Secret(NamedTuple):
    collection: str | None
    """None for something that another person sent, and that no record holds."""
    field: str
    value: Json


def verb_of(change: Change) -> str:
    return "add" if not change.before else "change" if change.after else "remove"


def _without(moment: Moment, text: str) -> Moment:
    """The moment with something else in every record that holds the text."""
    storage = snapshot(moment.storage)
    for collection, rows in moment.storage.rows.items():
        storage.rows[collection] = {}
        for added, data in rows.values():
            for place, leaf in list(places(data)):
                if leaf and holds(leaf, text):
                    data = put(data, place, made_up(leaf))
            storage.rows[collection][data["id"]] = Row(added, data)
    return replace(moment, storage=storage)


class Spy:
    def __init__(self, tools: Tools, moment: Moment, user: Json, received: Json = ()) -> None:
        self.tools, self.moment, self.user, self.received = tools, moment, user, received

    @cached_property
    def knowledge(self) -> Knowledge:
        server, habits, _forger = self.tools
        knowledge = Knowledge(self.moment, habits.public, habits.handed_over)
        # What they sent from a copy of another person's page was never theirs to know.
        own = [each.honey for each in self.moment.sent if each.sender == self.user["id"] and not is_borrowed(each)]
        knowledge.learn([self.user, list(self.received), own, list(self.moment.announced)])
        knowledge.learn([server.watch(self.moment, self.user, name, habits.initial_page) for name in server.feeds])
        return knowledge

    def pages(self) -> Iterator[tuple[str, Json]]:
        """Each feed, with each page state that they could forge for it."""
        for name, feed in self.tools.server.feeds.items():
            for page in self.tools.forger.pages(feed, self.moment):
                yield name, self.knowledge.within_reach(page)

    def records(self, *, readable: bool, judged_at: Moment | None = None) -> Iterator[tuple[str, Json]]:
        for collection in self.moment.storage.rows:
            grant = self.tools.server.grant(judged_at or self.moment, self.user, collection, "read")
            yield from (
                (collection, each) for each in self.moment.records(collection) if grant.allows(each) == readable
            )

    @cached_property
    def secrets(self) -> list[Secret]:
        """The values that they neither know nor may read."""
        held: list[tuple[str | None, Json]] = [*self.records(readable=False)]
        held += [(None, each.honey["payload"]) for each in self.moment.sent]
        seen = {plain(leaf) for _place, leaf in places([record for _name, record in self.records(readable=True)])}
        secrets = []
        for collection, value in held:
            for place, leaf in places(value):
                if plain(leaf) not in seen and not self.knowledge.has(leaf):
                    seen.add(plain(leaf))
                    secrets.append(Secret(collection, field_at(place), leaf))
        return secrets[-_MOST_SECRETS:]

    def send(self, *honeys: Json) -> "Attempt":
        """Sends each Honey in turn. None stands for waiting until the run that they started goes on by itself."""
        attempt = None
        for honey in honeys:
            attempt = self._next(attempt, honey)
        assert attempt is not None
        return attempt

    def _next(self, last: "Attempt | None", honey: Json) -> "Attempt":
        before = last.after if last else self.moment
        if honey is not None:
            commit = self.tools.server.send(before, self.user, honey)
        else:
            # Other runs are left out, so that their work is not put down to this person.
            storage = snapshot(before.storage)
            storage.runs = {number: run for number, run in storage.runs.items() if number > self.moment.storage.counter}
            now = min((run.due for run in storage.runs.values() if run.due is not None), default=before.now)
            before = replace(before, storage=storage, now=now)
            commit = self.tools.server.wake(before)
        return Attempt(self, (*(last.honeys if last else ()), honey), before, commit)

    def follow(self, honey: Json) -> Iterator["Attempt"]:
        """Sends a Honey, and then whatever a run that it starts is waiting for, such as a confirmation."""
        first = self.send(honey)
        yield first
        forger = self.tools.forger
        runs = [run for number, run in first.commit.runs.items() if run and number > self.moment.storage.counter]
        sequels: list[Json] = [None] if any(run.due is not None for run in runs) else []
        for wait in (wait for run in runs for wait in run.state["waits"]):
            for name in (name for name in wait["types"] if name in forger.types):
                for payload in forger.originals(name, self.moment)[:1]:
                    guess = self.knowledge.within_reach(payload)
                    matched = guess | wait["match"] if isinstance(guess, dict) else guess
                    sequels.append({"type": name, "payload": matched})
        for sequel in sequels[:_MOST_SEQUELS]:
            yield self._next(first, sequel)


@dataclass(frozen=True)
class Attempt:
    spy: Spy
    honeys: tuple[Json, ...]
    before: Moment
    commit: Commit
    """That of the last Honey."""

    @cached_property
    def after(self) -> Moment:
        return self.before.after(self.commit)

    @cached_property
    def steps(self) -> list[Ran]:
        ran = ((trace, each) for trace in self.commit.traces for each in trace["steps"] if "step" in each)
        return [Ran(trace["dance"], each["dance"], each["step"]) for trace, each in ran]

    def _spec(self, ran: Ran) -> Json:
        return self.spy.tools.server.program.dances[ran.dance]["steps"][ran.step]

    @cached_property
    def as_app(self) -> list[Ran]:
        return [ran for ran in self.steps if "as" in self._spec(ran)]

    def _writes(self, ran: Ran, collection: str) -> bool:
        spec = self._spec(ran)
        return spec.get("collection") == collection and spec["alias"] not in STORE_READS

    def writer(self, collection: str) -> Ran:
        return next((ran for ran in self.steps if self._writes(ran, collection)), self.steps[0])

    def _allowed(self, change: Change) -> bool:
        """A Dance may gain a right and use it, or use one and give it up, so either side of it will do."""
        server, user = self.spy.tools.server, self.spy.user
        acts = ("read", "change") if change.before else ("add",)
        rows = [row.data for row in (change.before, change.after) if row]
        return any(
            all(server.grant(moment, user, change.collection, act).allows(rows[0]) for act in acts)
            and server.grant(moment, user, change.collection, acts[-1]).allows(rows[-1])
            for moment in (self.before, self.after)
        )

    @cached_property
    def overreaches(self) -> list[Overreach]:
        found = []
        for change in (each for each in self.commit.changes if not is_supplied(each.collection)):
            culprits = [ran for ran in self.as_app if self._writes(ran, change.collection)]
            culprits += [ran for ran in self.as_app if self._spec(ran).get("kind") in ("dance", "queen")]
            unchanged = change.before and change.after and change.before.data == change.after.data
            if culprits and not unchanged and not self._allowed(change):
                found.append(Overreach(change, culprits[0]))
        return found

    @property
    def told(self) -> list[Json]:
        """The replies, notifications and Honey that reach them."""
        return contents(self.commit, Viewer(self.spy.user, TAB).addresses)

    @cached_property
    def shown(self) -> list[Json]:
        """The records that their feeds now show only because a step ran as the app."""
        if not self.as_app or not self.commit.changes:
            return []
        spy, shown = self.spy, []
        # What the rules let them in to, as on joining a room, is no gain from that step.
        earned = [] if self.overreaches else [each for _name, each in spy.records(readable=True, judged_at=self.after)]
        earned_ids = {record["id"] for record in earned}
        for name, page in Spy(spy.tools, self.after, spy.user, [*spy.received, list(self.honeys)]).pages():
            old = spy.tools.server.watch(self.before, spy.user, name, page)
            new = spy.tools.server.watch(self.after, spy.user, name, page)
            shown += [record for record in new if record not in old and record.get("id") not in earned_ids]
        return shown

    @property
    def culprit(self) -> Ran:
        return [*(each.by for each in self.overreaches), *self.as_app, self.steps[-1]][0]

    def _receives(self, text: str) -> bool:
        return holds([self.told, self.shown], text) and not holds(list(self.honeys), text)

    def reveals(self, text: str) -> bool:
        """Whether the text reaches them from where it is kept. It is chance if it also comes when it is not there."""
        if not self._receives(text):
            return False
        spy = self.spy
        runs = [run.state for run in spy.moment.storage.runs.values()]
        if any(trace["op"] == "offer" for trace in self.commit.traces) and holds(runs, text):
            return True
        return not Spy(spy.tools, _without(spy.moment, text), spy.user, spy.received).send(*self.honeys)._receives(text)

    def names_them(self, record: Json) -> bool:
        return any(names(record, field, self.spy.user["id"]) for field in record)
