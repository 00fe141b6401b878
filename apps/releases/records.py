"""Works out what each record of a collection becomes at a switch. It runs the sandbox, and writes nothing.

Each record has a list of forms that it could take, the best first, and takes the first that fits the new type.
"""

import secrets
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _

from apps.beehub.artifacts import digest
from apps.formats.app import App
from apps.formats.compiler import bee_signature, types_bundle
from apps.formats.files import Json
from apps.formats.sentences import spoken
from apps.formats.stored import migration_between, record_type, unbridged_change
from apps.formats.text import legible
from apps.hives.commits import now_ms
from apps.projects.changes import Refused
from apps.releases.kept import Kept, kept_by, kept_by_undos
from apps.releases.models import Switch
from apps.runtime.storage import Row
from apps.runtime.values import same
from apps.sandbox.guest import Guest
from apps.wording.stored import translated

_RECORDS_A_CALL = 100
_ABSENT = object()


class Fate(Enum):
    STAYS = auto()
    CONVERTED = auto()
    RESTORED = auto()
    RETURNED = auto()
    RETURNED_WITH_EDITS = auto()
    TRIMMED = auto()
    SET_ASIDE = auto()


class Outcome(NamedTuple):
    fate: Fate
    data: Json
    """None if the record is not in the app afterwards."""
    used: Sequence[Kept] = ()
    """The kept forms that this brings back."""


def merged(base: Json, ours: Json, theirs: Json) -> Json:
    """`theirs`, with whatever `ours` has changed since `base`."""
    if same(base, ours):
        return theirs
    if not all(isinstance(each, dict) for each in (base, ours, theirs)):
        return ours
    fields = {key: merged(*(each.get(key, _ABSENT) for each in (base, ours, theirs))) for key in theirs | ours}
    return {key: value for key, value in fields.items() if value is not _ABSENT}


class Passage:
    """One collection's way to another type. It remembers each answer, so a second try costs only what has changed."""

    def __init__(self, collection: str, new: App, alive: Callable[[], None]) -> None:
        self.collection, self._new, self._alive = collection, new, alive
        self._type = record_type(new, collection)
        self._known: dict[int, tuple[Json, Outcome]] = {}
        self.bee: str | None = None

    @cached_property
    def _guest(self) -> Guest:
        modules = {self.bee: self._new.all("bee")[self.bee]} if self.bee else {}
        return Guest(types_bundle(self._new) | {"modules": modules, "languages": self._new.all("language")})

    def _options(self, rows: Sequence[Row]) -> list[list[Outcome]]:
        """The last of each list is taken unchecked."""
        raise NotImplementedError

    def set_aside(self) -> list[Row]:
        """The records that may come back. None of them has any data in the app."""
        return []

    def outcomes(self, rows: Sequence[Row]) -> list[Outcome]:
        known = self._known
        fresh = [row for row in rows if row.added not in known or not same(known[row.added][0], row.data)]
        for start in range(0, len(fresh), _RECORDS_A_CALL):
            self._alive()
            batch = fresh[start : start + _RECORDS_A_CALL]
            options = self._options(batch)
            fits = self._fits([option.data for each in options for option in each[:-1]])
            for row, each in zip(batch, options, strict=True):
                fitting = [option for option in each[:-1] if next(fits)]
                known[row.added] = row.data, (*fitting, each[-1])[0]
        return [known[row.added][1] for row in rows]

    def _fits(self, records: list[Json]) -> Iterator[bool]:
        for start in range(0, len(records), _RECORDS_A_CALL):
            payloads = records[start : start + _RECORDS_A_CALL]
            yield from (
                not error for error in self._guest.call("check", type=self._type.name, payloads=payloads)["errors"]
            )


class Forward(Passage):
    """Converts the records, and brings back what an undo took from them."""

    def __init__(self, collection: str, old: App, new: App, alive: Callable[[], None]) -> None:
        super().__init__(collection, new, alive)
        self.bee = migration_between(old, new, collection)
        self.migration = digest(new.all("bee")[self.bee]) if self.bee else None
        self.obstacle = unbridged_change(old, new, collection)
        self.kept = kept_by_undos(collection)

    def refusal(self) -> str:
        message = _(
            "What is stored in “%(name)s” may not fit the new version: %(change)s. It needs a migration Bee, which "
            "converts the records. Ask for a change that adds one, or that only adds optional fields."
        )
        return str(legible(message % {"name": spoken(self.collection), "change": self.obstacle}))

    def set_aside(self) -> list[Row]:
        return [Row(added, None) for added, entries in sorted(self.kept.items()) if entries[0].became is None]

    def trail(self, added: int) -> list[Kept]:
        """The kept forms that still count. Those that another Bee made do not: it may be why they were undone."""
        latest, *earlier = self.kept.get(added) or [Kept(added, None, None)]
        if latest.was is None or (latest.became is not None and latest.migration != self.migration):
            return []
        trail = [latest]
        for entry in earlier:
            if entry.migration or entry.became is None:
                break
            trail.append(entry)
        return trail

    def _options(self, rows: Sequence[Row]) -> list[list[Outcome]]:
        if self.obstacle and any(row.data for row in rows):
            raise Refused(self.refusal())
        trails = [self.trail(row.added) for row in rows]
        # To see what was edited since an undo, the record as the undo left it is converted too.
        edited = [
            trail[0].became if trail and not same(trail[0].became, row.data) else None
            for row, trail in zip(rows, trails, strict=True)
        ]
        options = []
        for data, base, trail in zip(
            self._convert([row.data for row in rows]), self._convert(edited), trails, strict=True
        ):
            found = [Outcome(Fate.SET_ASIDE if data is None else Fate.CONVERTED if self.bee else Fate.STAYS, data)]
            for count, entry in enumerate(trail, 1):
                data = merged(entry.became if count > 1 else base or data, data, entry.was)
                found.insert(0, Outcome(Fate.RESTORED, data, trail[:count]))
            options.append(found)
        return options

    def _convert(self, records: list[Json]) -> list[Json]:
        """None stays None."""
        if not self.bee or not (given := [each for each in records if each is not None]):
            return records
        bee = bee_signature(self._new, self.bee)
        reply = self._guest.call("convert", now=now_ms(), seed=secrets.randbits(32), bee=bee, payloads=given)
        for record, result in zip(given, reply["results"], strict=False):
            if result.get("id") != record["id"]:
                raise self._failure(record, _("It changed the record's id."))
        if error := reply.get("error"):
            raise self._failure(given[len(reply["results"])], translated(error.get("detail") or error["message"]))
        results = iter(reply["results"])
        return [None if each is None else next(results) for each in records]

    def _failure(self, record: Json, cause: str) -> Refused:
        message = _(
            "%(bee)s could not convert the record “%(id)s” in “%(name)s”, so nothing was published or changed. Ask for "
            "a change that lets it convert every record. What went wrong: %(cause)s"
        )
        parts = {"bee": self.bee, "id": record["id"][:40], "name": spoken(self.collection), "cause": cause}
        return Refused(legible(message % parts))


class Backward(Passage):
    """Takes the records back to the type that they had before a switch."""

    def __init__(self, collection: str, undone: Switch, new: App, alive: Callable[[], None]) -> None:
        super().__init__(collection, new, alive)
        self._kept = kept_by(undone, collection) if collection in undone.migrations else {}

    def _options(self, rows: Sequence[Row]) -> list[list[Outcome]]:
        return [self._ways_back(row) for row in rows]

    def _ways_back(self, row: Row) -> list[Outcome]:
        if row.added not in self._kept:
            trimmed = self._type.trimmed(row.data)
            shorter = [] if trimmed == row.data else [Outcome(Fate.TRIMMED, trimmed)]
            return [Outcome(Fate.STAYS, row.data), *shorter, Outcome(Fate.SET_ASIDE, None)]
        _added, was, became, *_rest = self._kept[row.added][0]
        if same(became, row.data):
            return [Outcome(Fate.RETURNED, was)]
        # A field that the Bee changed may mean something else now, so only edits to the others are carried back.
        theirs = {key for key in was | became if not same(was.get(key, _ABSENT), became.get(key, _ABSENT))}
        carried = {key: value for key, value in row.data.items() if key not in theirs}
        carried |= {key: value for key, value in was.items() if key in theirs}
        return [Outcome(Fate.RETURNED_WITH_EDITS, self._type.trimmed(carried)), Outcome(Fate.RETURNED_WITH_EDITS, was)]


def passages(
    stored_by: dict[str, App], new: App, undone: Switch | None, alive: Callable[[], None] = lambda: None
) -> list[Passage]:
    """One for each collection whose records may have to change. `alive` is called as the work goes on."""
    found: list[Passage] = []
    for name, old in stored_by.items():
        if name not in new.collections or record_type(old, name).is_same(record_type(new, name)):
            continue
        if undone:
            found.append(Backward(name, undone, new, alive))
        elif (forward := Forward(name, old, new, alive)).bee or forward.obstacle or forward.kept:
            found.append(forward)
    return found
