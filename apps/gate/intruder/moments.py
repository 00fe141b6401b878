"""The server's state at points of an example, rebuilt from what the example did."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from apps.formats.capabilities.base import is_supplied
from apps.formats.files import Json
from apps.gate.world import Turn, World, saved
from apps.runtime.envelope import Envelope
from apps.runtime.storage import EVERYONE, Commit, MemoryStorage
from apps.runtime.values import is_number, token

EARLIEST_TIME = 10**11
"""Numbers from here up are taken for times."""
_TELLING_RECORDS = 30


def snapshot(storage: MemoryStorage) -> MemoryStorage:
    twin = MemoryStorage()
    twin.rows = {collection: dict(rows) for collection, rows in storage.rows.items()}
    twin.runs, twin.counter = dict(storage.runs), storage.counter
    return twin


def from_browser(turn: Turn) -> Envelope | None:
    return turn.envelope if turn.envelope and turn.envelope.reply_id is not None else None


def is_borrowed(envelope: Envelope) -> bool:
    """Whether it was sent from a copy of another person's page."""
    return (envelope.reply_id or 0) < 0


def contents(commit: Commit, addresses: Collection[str]) -> list[Json]:
    """What the app put in its messages to these addresses."""
    bodies = [body for to, body in commit.messages if to in addresses]
    return [[part for key, part in body.items() if key not in ("kind", "id")] for body in bodies]


def refusal(commit: Commit) -> str | None:
    """The message with which a browser's Honey was refused."""
    return next((body["error"] for _to, body in commit.messages if body["kind"] == "reply"), None)


@dataclass(frozen=True)
class Moment:
    """Nothing writes to its storage, so any number of attempts can start from it."""

    storage: MemoryStorage
    now: int
    people: dict[str, Json]
    """The example's users, by their names in it."""
    sent: tuple[Envelope, ...] = ()
    """What browsers have sent so far."""
    announced: tuple[Json, ...] = ()
    """What everyone has been told so far."""

    @property
    def ids(self) -> list[str]:
        return [user["id"] for user in self.people.values()]

    def records(self, collection: str) -> list[Json]:
        return [] if is_supplied(collection) else [row.data for row in self.storage.rows.get(collection, {}).values()]

    def after(self, commit: Commit) -> "Moment":
        return replace(self, storage=saved(self.storage, commit))

    def _kind_of(self, held: Json, states: Collection[str]) -> Json:
        """As much of a value as a rule is likely to turn on."""
        if isinstance(held, bool) or token(held) in states:
            return held
        if is_number(held) and held >= EARLIEST_TIME:
            return ["time", held < self.now]
        if isinstance(held, str) and any(held in rows for rows in self.storage.rows.values()):
            return ["reference"]
        return ["filled", bool(held)]

    def traits(self, states: Collection[str]) -> set[str]:
        """What sets it apart: its kinds of record, and what is waited for. `states` are the tokens of fixed choices."""
        traits = {""}
        for collection in self.storage.rows:
            kinds: set[str] = set()
            for record in self.records(collection)[-_TELLING_RECORDS:]:
                kind = token([collection, {field: self._kind_of(held, states) for field, held in record.items()}])
                kinds.add(f"another {kind}" if kind in kinds else kind)
            traits |= kinds
        waits = (wait for run in self.storage.runs.values() for wait in run.state.get("waits", []))
        return traits | {token([wait["dance"], wait["step"]]) for wait in waits}


class Scene(NamedTuple):
    before: Moment
    turn: Turn
    after: Moment


def _following(moment: Moment, turn: Turn) -> Moment:
    sent = (*moment.sent, envelope) if (envelope := from_browser(turn)) else moment.sent
    return replace(moment, sent=sent, announced=(*moment.announced, *contents(turn.commit, [EVERYONE])))


def scenes(world: World) -> Iterator[Scene]:
    """The turns in which a browser sent Honey or everyone was told something, and the last turn."""
    storage = MemoryStorage()
    moment = Moment(storage, 0, {name: person.user for name, person in world.people.items()})
    for turn in world.turns:
        if from_browser(turn) or contents(turn.commit, [EVERYONE]) or turn is world.turns[-1]:
            before = replace(moment, storage=snapshot(storage), now=turn.now)
            moment = _following(before, turn).after(turn.commit)
            yield Scene(before, turn, moment)
        storage.save(turn.commit)


def present(world: World) -> Moment:
    """A world as it stands."""
    people = {name: person.user for name, person in world.people.items()}
    sent = tuple(filter(None, map(from_browser, world.turns)))
    announced = tuple(body for turn in world.turns for body in contents(turn.commit, [EVERYONE]))
    return Moment(snapshot(world.storage), world.now, people, sent, announced)
