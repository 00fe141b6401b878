"""One collection of a live app, as its owner reads it. The app's access rules do not apply to them here."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import or_

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.files import Json
from apps.formats.sentences import spoken
from apps.formats.stored import record_type
from apps.formats.uploads import files_in
from apps.hives.files.access import uploads_in
from apps.hives.files.models import Upload
from apps.hives.models import Hive, Record
from apps.hives.programs import Compiled, compiled
from apps.hives.storage import DatabaseStorage, record_key
from apps.projects.access import require_owner
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.records.columns import Table
from apps.releases.history import live_hive
from apps.runtime.storage import Row
from apps.runtime.store import MAX_ID_LENGTH
from apps.wording.stored import translated

PAGE = 50
_RECORDS_A_CALL = 100
_KEYS_A_QUERY = 900
_MOST_WORDS, _MOST_PIECES = 8, 6


def misfits(release: Compiled, name: str, records: Sequence[Json]) -> Iterator[tuple[int, str]]:
    """The index of each record that cannot be stored, and why. It runs the app's own validator, in the sandbox."""
    for start in range(0, len(records), _RECORDS_A_CALL):
        batch = records[start : start + _RECORDS_A_CALL]
        errors = release.program.guest.call("check", type=release.app.collections[name], payloads=batch)["errors"]
        for index, (record, error) in enumerate(zip(batch, errors, strict=True), start):
            if error:
                yield index, _("It is too long to check.") if error["code"] == "limit" else translated(error["message"])
            elif not isinstance(record.get("id"), str) or len(record["id"]) > MAX_ID_LENGTH:
                yield index, _("“id” must be text of up to %(limit)s characters.") % {"limit": MAX_ID_LENGTH}


@dataclass
class Page:
    rows: list[Row]
    """The newest first."""
    newer: int | None
    older: int | None
    """Where the next page begins, if there is one."""


@dataclass
class Collection:
    """Its project must be in scope."""

    project: Project
    hive: Hive
    name: str

    @property
    def release(self) -> Compiled:
        return compiled(self.project.id, self.hive.release_id)

    @cached_property
    def table(self) -> Table:
        return Table(record_type(self.release.app, self.name))

    @property
    def label(self) -> str:
        return spoken(self.name).capitalize()

    @property
    def _stored(self) -> QuerySet[Record]:
        return Record.objects.filter(hive=self.hive.id, collection=self.name)

    def count(self) -> int:
        return self._stored.count()

    def records(self) -> Iterator[Json]:
        return (row.data for row in DatabaseStorage(self.hive).scan(self.name, None, newest_first=False))

    def at(self, added: int) -> Row | None:
        """A record's place in the order added tells it from a later one with the same id, and fits in an address."""
        return next(map(Row._make, self._stored.filter(added=added).values_list("added", "data")), None)

    def file_at(self, added: int, file_id: str) -> Upload:
        """One that this record holds."""
        row = self.at(added)
        held = [each for each in files_in(row and row.data) if each["id"] == file_id]
        for upload in uploads_in(self.hive, held):
            return upload
        raise Http404

    def with_ids(self, ids: Iterable[str]) -> dict[str, Row]:
        keys = (record_key(self.name, each) for each in ids)
        found: dict[str, Row] = {}
        while batch := list(islice(keys, _KEYS_A_QUERY)):
            rows = Record.objects.filter(hive=self.hive.id, key__in=batch).values_list("added", "data")
            found |= {data["id"]: Row(added, data) for added, data in rows}
        return found

    def page(self, search: str = "", *, before: int | None = None, after: int | None = None) -> Page:
        """Pages begin at a record, not at a count, so the last costs as little as the first and new ones shift none."""
        words = search.lower().split()[:_MOST_WORDS]
        found = self._stored.filter(*(piece for word in words for piece in _narrowings(word)))
        if after is not None:
            found = found.filter(added__gt=after).order_by("added")
        else:
            found = (found if before is None else found.filter(added__lt=before)).order_by("-added")
        pairs = found.values_list("added", "data")
        candidates = map(Row._make, pairs.iterator() if words else pairs[: PAGE + 1])
        rows = list(islice((row for row in candidates if _mentions(row.data, words)), PAGE + 1))
        more, rows = len(rows) > PAGE, sorted(rows[:PAGE], key=lambda row: -row.added)
        if after is not None:
            return Page(rows, rows[0].added, rows[-1].added) if more else self.page(search)
        return Page(rows, None if before is None else before - 1, rows[-1].added if more else None)


def _narrowings(word: str) -> Iterator[Q]:
    """Conditions on the stored JSON, in which a letter outside ASCII is an escape whose case no database can fold."""
    for piece in re.findall(r"[\0-\x7f]+|.", word)[:_MOST_PIECES]:
        spellings = {json.dumps(each)[1:-1] for each in (piece, piece if piece.isascii() else piece.upper())}
        yield reduce(or_, (Q(data__icontains=each) for each in spellings))


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _mentions(record: Json, words: list[str]) -> bool:
    text = "\n".join(_texts(record)).lower() if words else ""
    return all(word in text for word in words)


def collections_of(project: Project, by: User) -> dict[str, Collection]:
    """Empty until the app is published."""
    require_owner(by, project)
    with in_projects(project.id):
        hive = live_hive()
        names = compiled(project.id, hive.release_id).app.collections if hive else {}
    return {name: Collection(project, hive, name) for name in names} if hive else {}


def access_collection(project: Project, name: str, by: User) -> Collection:
    if found := collections_of(project, by).get(name):
        return found
    raise Http404
