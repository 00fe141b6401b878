"""An owner's changes to records. Each is one of the Hive's own commits, so open pages follow it.

Records are checked in the sandbox first. The transaction then locks the Hive, makes sure that whatever is replaced is
still as the owner saw it, and commits. A click that ran in the meantime loses the race, and runs again on the result.
"""

import re
import secrets
from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.files import Json
from apps.formats.uploads import FILE_ID, files_in, tidy_name
from apps.hives.commits import save_commit
from apps.hives.files.access import uploads_in
from apps.hives.models import Hive
from apps.hives.quotas import quotas
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.records.collection import Collection, misfits
from apps.releases.amendments import keep_amendment
from apps.releases.kept import Kept
from apps.releases.models import Amendment
from apps.runtime.files import PERMISSION as FILES
from apps.runtime.storage import Change, Commit, Row
from apps.runtime.values import same

Edit = tuple[Row | None, Json]
"""A record as the owner saw it, and what it becomes. None on either side means that there is no record."""


class Stale(Refused):
    """The app has changed what the owner was looking at."""

    def __init__(self, cause: str = "") -> None:
        super().__init__(cause or _("Someone has changed this since you looked, so nothing was saved. Look again."))


class Misfit(Refused):
    """A record does not fit its type."""


def require_room(held: int, more: int) -> None:
    if more > 0 and held + more > quotas().records:
        message = _(
            "The app has room for %(room)s more records, and this adds %(more)s. Remove some, or ask whoever runs this "
            "Waggle to raise WAGGLE_QUOTA_RECORDS."
        )
        raise Refused(message % {"room": f"{max(0, quotas().records - held):,}", "more": f"{more:,}"})


def _id_of(edit: Edit) -> str:
    before, after = edit
    return str((before.data if before else after)["id"])


def _is_as_seen(now: Row | None, seen: Row | None) -> bool:
    return now.added == seen.added and same(now.data, seen.data) if now and seen else now is seen


def _require_true_files(collection: Collection, edits: Sequence[Edit]) -> None:
    """A file that has gone may still be named, as in an import of older records."""
    if FILES not in collection.release.program.bundle["permissions"]:
        return
    named = [
        file for before, after in edits for file in files_in(after) if file not in files_in(before and before.data)
    ]
    kept = {upload.file_id: upload.honey for upload in uploads_in(collection.hive, named)}
    for file in named:
        if not re.fullmatch(FILE_ID, file["id"]) or kept.get(file["id"], file) != file:
            message = _("The details of the file “%(name)s” cannot be changed. Leave them as they were, or remove it.")
            raise Misfit(message % {"name": tidy_name(file["name"])})


def lock_hive(collection: Collection) -> Hive:
    return Hive.objects.select_for_update(no_key=True).get(id=collection.hive.id)


def _kept(change: Change) -> Kept:
    _collection, before, after = change
    place = max(row.added for row in (before, after) if row)
    return Kept(place, before and before.data, after and after.data)


def save_edits(
    collection: Collection,
    edits: Sequence[Edit],
    kind: Amendment.Kind | None,
    *,
    by: User,
    read_at: int | None = None,
    places: Mapping[str, int] | None = None,
    **counts: int,
) -> None:
    """The records must have been checked. One that is added by hand has no `kind`, and nothing is kept to undo it.

    `read_at` is a version of the Hive from before the old records were read. `places` are those of any that come back.
    """
    project, name = collection.project, collection.name
    require_owner(by, project)
    with changing(project):
        _require_true_files(collection, edits)
        hive = lock_hive(collection)
        if hive.release_id != collection.hive.release_id:
            raise Stale(_("Another version of the app has just gone live, so nothing was saved. Look again."))
        if hive.version != read_at:
            stored = collection.with_ids(map(_id_of, edits))
            if not all(_is_as_seen(stored.get(_id_of(edit)), edit[0]) for edit in edits):
                raise Stale
        require_room(hive.records, sum((after is not None) - (before is not None) for before, after in edits))
        commit = Commit(hive.counter)
        for before, after in edits:
            place = before.added if before else places and places[after["id"]]
            commit.counter += not place
            row = None if after is None else Row(place or commit.counter, after)
            commit.changes.append(Change(name, before, row))
        save_commit(hive, commit)
        if kind:
            keep_amendment(hive, name, kind, [_kept(each) for each in commit.changes])
        record(project, kind.value if kind else "record.added", actor=by, collection=name, **counts)


def _require_fit(collection: Collection, data: Json) -> None:
    for _index, cause in misfits(collection.release, collection.name, [data]):
        raise Misfit(cause)


def add_record(collection: Collection, data: Json, *, by: User) -> None:
    data = {"id": secrets.token_hex(12)} | data
    _require_fit(collection, data)
    if collection.with_ids([data["id"]]):
        raise Misfit(_("“id” is taken by another record. Choose another, or leave it empty."))
    save_edits(collection, [(None, data)], None, by=by)


def correct_record(collection: Collection, seen: Row, data: Json, *, by: User) -> None:
    """Its id stays."""
    data = data | {"id": seen.data["id"]}
    _require_fit(collection, data)
    save_edits(collection, [(seen, data)], Amendment.Kind.CORRECTED, by=by)


def remove_record(collection: Collection, seen: Row, *, by: User) -> None:
    save_edits(collection, [(seen, None)], Amendment.Kind.REMOVED, by=by)
