"""Moves what someone made as a visitor to the id that their account already has in the app.

The old id is replaced wherever it appears. Nothing is overwritten: whatever would collide stays as it was.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from django.conf import settings
from django.db import transaction
from django.utils import translation
from django.utils.translation import ngettext

from apps.accounts.models import User
from apps.formats.files import Json
from apps.hives.commits import save_commit
from apps.hives.identities import id_of
from apps.hives.models import Hive, Identity, Notification
from apps.hives.programs import compiled
from apps.personal.holdings import Holdings, Shelf
from apps.projects.fields import mentioning
from apps.records.collection import misfits
from apps.releases.models import KeptPage
from apps.runtime.program import claim_key
from apps.runtime.storage import Change, Commit, Message, Row, Run, to_person
from apps.runtime.values import token

Rewrite = Callable[[Json], Json]


def renamed(value: Json, old: str, new: str, *, once_each: bool = False) -> Json:
    """A list keeps its places, since another may run beside it. `once_each` drops what it would newly hold twice."""
    inner = partial(renamed, old=old, new=new, once_each=once_each)
    if isinstance(value, dict):
        return {key if inner(key) in value else inner(key): inner(item) for key, item in value.items()}
    if isinstance(value, list):
        held = set(map(token, value)) if once_each else set()
        return [after for item in value if (after := inner(item)) == item or token(after) not in held]
    return value.replace(old, new) if isinstance(value, str) else value


def merge(hive: Hive, visitor: Identity, account: User) -> None:
    old, new = visitor.user_id, id_of(hive, account)
    holdings, commit = Holdings(hive, frozenset([old])), Commit(hive.counter)
    ways: list[Rewrite] = [partial(renamed, old=old, new=new, once_each=each) for each in (False, True)]
    chosen: dict[int, Rewrite | None] = {}
    for shelf in holdings.shelves.values():
        for row, way in _choose(holdings, shelf, ways):
            chosen[row.added] = way
            if way:
                commit.changes += _changes(shelf.name, row, way(row.data))
    commit.runs = {run.number: run for run in _moved_runs(holdings, old, new)}
    if (left := list(chosen.values()).count(None)) and not visitor.rounds:
        commit.messages.append(Message(to_person(new), {"kind": "notification", "message": _apology(account, left)}))
    with transaction.atomic():
        if commit.changes or commit.runs or commit.messages:
            save_commit(hive, commit)
        Notification.objects.filter(hive=hive, to=to_person(old)).update(to=to_person(new))
        # An undo would otherwise give these records back to the visitor.
        for page in KeptPage.objects.select_for_update().filter(mentioning("entries", [old])):
            for entry in page.entries:
                if way := chosen.get(entry[0], ways[0]):
                    entry[1:] = map(way, entry[1:])
            page.save()


def _choose(holdings: Holdings, shelf: Shelf, ways: list[Rewrite]) -> Iterator[tuple[Row, Rewrite | None]]:
    """For each record, the first way that gives it a free id and leaves it fitting its type."""
    rows, taken = [], set()
    for row in shelf.naming():
        was, wanted = row.data["id"], ways[0](row.data["id"])
        if was != wanted and (wanted in taken or holdings.storage.record(shelf.name, wanted)):
            yield row, None
        else:
            rows.append(row)
            taken.add(wanted)
    for way in ways:
        unfit = dict(misfits(shelf.release, shelf.name, [way(row.data) for row in rows]))
        yield from ((row, way) for index, row in enumerate(rows) if index not in unfit)
        rows = [rows[index] for index in unfit]
    yield from ((row, None) for row in rows)


def _changes(collection: str, row: Row, data: Json) -> list[Change]:
    """It keeps its place in the order added."""
    after = Row(row.added, data)
    if data["id"] != row.data["id"]:
        return [Change(collection, row, None), Change(collection, None, after)]
    return [] if data == row.data else [Change(collection, row, after)]


def _moved_runs(holdings: Holdings, old: str, new: str) -> Iterator[Run]:
    """One whose instance id the account already holds goes on as the visitor's."""
    program = compiled(holdings.hive.project_id, holdings.hive.release_id).program
    for run in holdings.runs():
        wanted = [claim_key(claim.replace(old, new)) for claim in run.state["claims"] if old in claim]
        if wanted and holdings.storage.runs_with(wanted):
            continue
        state = renamed(run.state, old, new)
        state["people"].pop(old, None)
        if state != run.state:
            yield replace(run, state=state, keys=program.keys_of(state))


def _apology(account: User, count: int) -> str:
    with translation.override(account.language or settings.LANGUAGE_CODE):
        message = ngettext(
            "%(count)s thing from before you signed in clashes with what your account has here, so you see your "
            "account's. The other is kept: download it from “Your data” in your account.",
            "%(count)s things from before you signed in clash with what your account has here, so you see your "
            "account's. The others are kept: download them from “Your data” in your account.",
            count,
        )
    return message % {"count": count}
