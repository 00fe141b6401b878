"""Brings a file's records into a collection: all or none, and only as they were previewed.

Nothing is kept between the preview and the import. The file comes again, with a ticket that names what was shown.
"""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.formats.files import Json
from apps.hives.programs import Compiled
from apps.records.changes import Edit, Stale, require_room, save_edits
from apps.records.collection import Collection, misfits
from apps.records.columns import ABSENT
from apps.records.files import MOST_FAULTS, BadFile, Reading, read_file
from apps.records.notation import Notation, quoted
from apps.releases.models import Amendment
from apps.runtime.storage import Row
from apps.runtime.values import same

MOST_BYTES = 50_000_000
MOST_ROWS = 100_000


@dataclass
class Preview:
    added: list[Json]
    replaced: list[tuple[Row, Json]]
    unchanged: int
    ticket: str


def _repeats(reading: Reading, records: dict[int, Json]) -> Iterator[str]:
    first: dict[str, int] = {}
    for number, record in records.items():
        if isinstance(key := record.get("id"), str) and first.setdefault(key, number) != number:
            message = _("%(place)s has the same “id” as number %(other)s: %(id)s. Remove one, or give it another.")
            yield message % {"place": reading.place(number), "other": first[key], "id": quoted(key)}


def require_fitting(release: Compiled, name: str, reading: Reading, records: Sequence[tuple[int, Json]]) -> None:
    """`records` are those of the reading that will be stored, each with its number."""
    message = _("%(place)s: %(cause)s Correct it in the file.")
    faults = (
        message % {"place": reading.place(records[index][0]), "cause": cause}
        for index, cause in misfits(release, name, [record for _number, record in records])
    )
    if found := list(islice(chain(_repeats(reading, reading.rows), faults), MOST_FAULTS)):
        raise BadFile(*found)


def preview_import(collection: Collection, content: bytes, notation: Notation, earlier: str = "") -> Preview:
    """Raises BadFile, or Refused if there is no room. `earlier` is the ticket of a preview of the same file."""
    if len(content) > MOST_BYTES:
        raise BadFile(_("The file is larger than 50 MB. Split it, and import each part."))
    table, nonce = collection.table, earlier.partition(".")[0] or secrets.token_hex(16)
    reading = read_file(table, content, notation, MOST_ROWS)
    stored = collection.with_ids(each["id"] for each in reading.rows.values() if isinstance(each.get("id"), str))
    nameless = [number for number, values in reading.rows.items() if values.get("id", ABSENT) is ABSENT]
    # The ticket decides the new ids, so sending the same import twice adds its records once.
    made = {number: hashlib.blake2b(f"{nonce} {number}".encode(), digest_size=12).hexdigest() for number in nameless}
    stored |= collection.with_ids(made.values())
    edits: dict[int, Edit] = {}
    for number, values in reading.rows.items():
        values = values | {"id": made[number]} if number in made else values
        before = stored.get(values["id"]) if isinstance(values["id"], str) else None
        if reading.is_sheet:
            values = table.record((table.values(before.data) if before else {}) | values)
        if not (before and same(before.data, values)):
            edits[number] = before, values
    added = [after for before, after in edits.values() if before is None]
    replaced = [(before, after) for before, after in edits.values() if before]
    shown = digest([collection.hive.release_id, collection.name, added, replaced])
    ticket = f"{nonce}.{salted_hmac('records.import', shown, algorithm='sha256').hexdigest()}"
    # A ticket is signed, so one that matches proves that these very records have passed.
    if not constant_time_compare(ticket, earlier):
        require_fitting(collection.release, collection.name, reading, [(n, edit[1]) for n, edit in edits.items()])
    require_room(collection.hive.records, len(added))
    return Preview(added, replaced, len(reading.rows) - len(edits), ticket)


def import_records(collection: Collection, content: bytes, notation: Notation, ticket: str, *, by: User) -> Preview:
    """Raises Stale unless it would do exactly what the preview with this ticket showed."""
    preview = preview_import(collection, content, notation, ticket)
    if edits := [*preview.replaced, *((None, each) for each in preview.added)]:
        if preview.ticket != ticket:
            raise Stale(_("The file or its records in the app have changed since the preview, so nothing was saved."))
        added, replaced, version = len(preview.added), len(preview.replaced), collection.hive.version
        save_edits(collection, edits, Amendment.Kind.IMPORTED, by=by, read_at=version, added=added, replaced=replaced)
    return preview
