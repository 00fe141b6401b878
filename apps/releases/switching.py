"""Moves the live Hive to another release in one commit, which is worked out beforehand on a copy.

- The commit counts only if the Hive has not moved since the copy was read, so no write is lost or left unconverted.
- The first try leaves the app running. If it loses the race, the Hive is held, and only what changed is done again.
- Honey and waiting runs that belong to the old release are finished under it, before any record is converted.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _

from apps.formats.capabilities.voice import LEAVE, SEATS
from apps.formats.evolution import Type
from apps.formats.files import Json
from apps.hives.commits import Conflict, now_ms, save_commit
from apps.hives.inbox import ask_for_drain
from apps.hives.models import Hive, InboxItem, Record, Release
from apps.hives.programs import compiled
from apps.hives.storage import DatabaseStorage
from apps.projects.changes import Refused, changing
from apps.releases.history import stored_by, storing_releases
from apps.releases.kept import Kept, keep, let_go
from apps.releases.models import Switch
from apps.releases.records import Forward, Passage, passages
from apps.releases.runs import changed_dances, doomed, honey_for
from apps.runtime import hive as runtime
from apps.runtime.calls.voice import departure
from apps.runtime.storage import Change, Commit, MemoryStorage, Message, Row, Run, to_person
from apps.runtime.values import same
from apps.sandbox.guest import KernelFault
from apps.wording import english

_TRIES = 10
# Holding a Hive does not stop Honey from arriving, so only the first tries start again for it.
_TRIES_FOR_LATE_HONEY = 3
# A hold lapses by itself, so that a process which dies here does not stop the app for long.
_HOLD_MS = 30_000
# A runaway app's backlog must not keep out the release that mends it. What is left runs under the new one.
_INBOX_INSTRUCTIONS = 5_000_000_000
# A clean-up may start another run, which then has to end too.
_ROUNDS_OF_ENDINGS = 5


@dataclass
class _Draft:
    commit: Commit
    handled: list[int]
    seen: set[int]
    """The inbox items that were waiting."""
    kept: dict[str, list[Kept]] = field(default_factory=dict)
    used: list[Kept] = field(default_factory=list)


class Switcher:
    """Use it once, with the project in scope and outside any transaction."""

    def __init__(self, hive: Hive, release: Release, undone: Switch | None = None) -> None:
        self._hive, self._release, self._undone = hive, release, undone
        self._before = hive.release_id
        self._old, self._new = (compiled(hive.project_id, each) for each in (hive.release_id, release.id))
        self._changed = changed_dances(self._old, self._new)
        self._old_honey = honey_for(self._old.program, self._changed)
        self._last_switch = _last_switch()
        self._storing = storing_releases(hive)
        self._passages = passages(stored_by(hive), self._new.app, undone, self._stay_held)
        self._held_until = 0

    def run(self, decide: Callable[[], None]) -> None:
        """`decide` is called in the transaction that makes the switch."""
        try:
            for attempt in range(_TRIES):
                try:
                    self._try(decide, patient=attempt < _TRIES_FOR_LATE_HONEY)
                except Conflict:
                    self._hold()
                else:
                    return
        except KernelFault as fault:
            message = _("Waggle could not try this on the app's records, so nothing was changed. %(fault)s")
            raise Refused(message % {"fault": fault}) from None
        finally:
            if self._held_until:
                Hive.objects.filter(id=self._hive.id, held_until=self._held_until).update(held_until=0)
            transaction.on_commit(partial(ask_for_drain, self._hive), robust=True)
        raise Refused(_("The app is too busy to change just now. Try again in a moment."))

    def _hold(self) -> None:
        self._held_until = now_ms() + _HOLD_MS
        Hive.objects.filter(id=self._hive.id).update(held_until=self._held_until)

    def _stay_held(self) -> None:
        if self._held_until and self._held_until - now_ms() < _HOLD_MS * 0.9:
            self._hold()

    def _try(self, decide: Callable[[], None], *, patient: bool) -> None:
        hive = self._hive = Hive.objects.get(id=self._hive.id)
        if (hive.release_id, _last_switch()) != (self._before, self._last_switch):
            raise Refused(_("Another version went live in the meantime. Look at the app again."))
        storage = DatabaseStorage(hive)
        copies = [list(storage.scan(each.collection, None, newest_first=False)) for each in self._passages]
        # The long part comes first, so that the inbox is read as late as can be.
        for passage, rows in zip(self._passages, copies, strict=True):
            passage.outcomes(rows)
        runs = {run.number: run for run in storage.runs()}
        if not Hive.objects.filter(id=hive.id, version=hive.version).exists():
            raise Conflict
        draft = self._wind_down(storage, runs)
        for passage, rows in zip(self._passages, copies, strict=True):
            _carry_over(passage, rows, draft)
        self._start_up(storage, runs, draft.commit)
        self._stay_held()
        with changing(self._release.project):
            left = {item: each for item, each in self._inbox() if each.honey["type"] in self._old_honey}
            if patient and left.keys() - draft.seen:
                raise Conflict
            draft.commit.messages += self._warnings([left[item] for item in left.keys() - set(draft.handled)])
            hive.release_id = self._release.id
            save_commit(hive, draft.commit, handled=draft.handled)
            self._note(draft)
            decide()

    def _inbox(self) -> list[tuple[int, runtime.Envelope]]:
        pending = InboxItem.objects.filter(hive=self._hive.id, envelope__isnull=False).order_by("id")
        rows: list[tuple[int, Json]] = list(pending.values_list("id", "envelope"))
        return [(item, runtime.Envelope(**envelope)) for item, envelope in rows]

    def _warnings(self, left: list[runtime.Envelope]) -> list[Message]:
        """The new release may refuse this Honey, and a tab that is reloading would not show the refusal."""
        old, new = self._old.app.schemas, self._new.app.schemas
        doubtful = {
            name
            for name in {each.honey["type"] for each in left}
            if not self._new.program.takes(name) or Type(name, old).loss_in(Type(name, new))
        }
        people = {each.sender for each in left if each.reply_id is not None and each.honey["type"] in doubtful}
        message = english(
            "The app was updated just as you did something. Check that it was done, and do it again if not."
        )
        return [Message(to_person(each), {"kind": "notification", "message": message}) for each in people if each]

    def _wind_down(self, storage: DatabaseStorage, runs: dict[int, Run]) -> _Draft:
        """The old release's last commit."""
        hive, now, inbox = self._hive, now_ms(), self._inbox()
        work = runtime.Hive(self._old.program, storage, counter=hive.counter)
        # Honey runs in order, so whatever is ahead of an old release's Honey runs with it.
        count = max((n for n, (_id, each) in enumerate(inbox, 1) if each.honey["type"] in self._old_honey), default=0)
        handled = []
        for item, envelope in inbox[:count]:
            if work.instructions > _INBOX_INSTRUCTIONS:
                break
            self._stay_held()
            work.deliver(envelope, now)
            handled.append(item)
        # Nothing would see these people off, so an undo would find them still in their rooms.
        if not self._new.program.takes(LEAVE):
            for seat in list(storage.scan(SEATS, None, newest_first=False)):
                work.deliver(departure(seat.data), now)

        def waiting() -> list[Run]:
            return [run for run in (runs | work.commit().runs).values() if run]

        for _round in range(_ROUNDS_OF_ENDINGS):
            for run in (ending := doomed(waiting(), self._changed)):
                self._stay_held()
                work.terminate(run, "release", now)
            if not ending:
                break
        commit = work.commit()
        commit.runs.update({run.number: None for run in doomed(waiting(), self._changed)})
        return _Draft(commit, handled, {item for item, _envelope in inbox})

    def _start_up(self, storage: DatabaseStorage, runs: dict[int, Run], commit: Commit) -> None:
        """Adds the seeds of new collections, and moves the schedules that have changed."""
        old, new = self._old.program, self._new.program
        work = runtime.Hive(new, MemoryStorage(), counter=commit.counter)
        for collection in new.bundle["collections"]:
            if collection not in self._storing and not any(storage.scan(collection, None, newest_first=False)):
                work.plant(collection)
        unscheduled = {name for name, dance in new.dances.items() if "schedule" in dance}
        for run in runs.values():
            if name := run.state.get("schedule"):
                if name in unscheduled and old.dances[name]["schedule"] == new.dances[name]["schedule"]:
                    unscheduled.remove(name)
                else:
                    commit.runs[run.number] = None
        for name in sorted(unscheduled):
            work.schedule(name, now_ms())
        begun = work.commit()
        commit.counter, commit.changes, commit.runs = (
            begun.counter,
            commit.changes + begun.changes,
            commit.runs | begun.runs,
        )

    def _note(self, draft: _Draft) -> None:
        applied = {each.collection: each.migration for each in self._passages if isinstance(each, Forward) and each.bee}
        records = Record.objects.filter(hive=self._hive.id)
        switch = Switch.objects.create(
            project_id=self._hive.project_id,
            before_id=self._before,
            after=self._release,
            is_undo=self._undone is not None,
            migrations=self._undone.migrations if self._undone else applied,
            dormant={
                name: release
                for name, release in self._storing.items()
                if name not in self._new.app.collections and records.filter(collection=name).exists()
            },
        )
        let_go(draft.used)
        for collection, entries in draft.kept.items():
            keep(switch, collection, entries)


def _last_switch() -> int | None:
    return Switch.objects.order_by("-id").values_list("id", flat=True).first()


def _carry_over(passage: Passage, stored: list[Row], draft: _Draft) -> None:
    """Turns the draft's changes to one collection into changes from what is stored to what the new release needs."""
    name, commit = passage.collection, draft.commit
    before = {row.data["id"]: row for row in stored}
    latest = before | {each.record_id: each.after for each in commit.changes if each.collection == name}
    rows = [row for row in latest.values() if row] + passage.set_aside()
    after: dict[str, Row] = {}
    kept = draft.kept[name] = []
    for row, outcome in zip(rows, passage.outcomes(rows), strict=True):
        if row.data is not None and (passage.bee or not same(row.data, outcome.data)):
            kept.append(Kept(row.added, row.data, outcome.data))
        # A record that was set aside stays there while another has its id.
        if outcome.data is not None and outcome.data["id"] not in after:
            after[outcome.data["id"]] = Row(row.added, outcome.data)
            draft.used += outcome.used
    pairs = ((before.get(key), after.get(key)) for key in before | after)
    commit.changes = [each for each in commit.changes if each.collection != name] + [
        Change(name, old, new)
        for old, new in pairs
        if not (old and new and old.added == new.added and same(old.data, new.data))
    ]
