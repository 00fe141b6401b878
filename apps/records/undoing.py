"""Takes back one of an owner's changes, record by record. An undo is such a change too, so it can be undone.

A record that has changed since is overwritten only with the ticket of a preview that showed it.
"""

from dataclasses import dataclass, field

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.records.changes import Edit, Stale, lock_hive, save_edits
from apps.records.collection import Collection, misfits
from apps.releases.amendments import undoable
from apps.releases.kept import Kept, kept_for, let_go
from apps.releases.models import Amendment, Switch
from apps.runtime.storage import Row
from apps.runtime.values import same


@dataclass
class Undo:
    """What undoing would do to each record."""

    entries: list[Kept]
    ready: dict[int, Edit] = field(default_factory=dict)
    """By their places, those that are as the owner left them."""
    changed: dict[int, Edit] = field(default_factory=dict)
    """Those that have changed since, or whose id another record has taken."""
    gone: int = 0
    """They have been removed since, and stay so."""
    unfit: int = 0
    """Their earlier form does not fit the live app's type."""

    @property
    def ticket(self) -> str:
        return digest(list(self.changed.values()))


def access_amendment(collection: Collection, number: int) -> Amendment:
    return get_object_or_404(undoable(collection.name), id=number)


def _require_unconverted(collection: Collection, amendment: Amendment) -> None:
    """An earlier form might fit the new type and mean something else, as a price in cents would among euros."""
    since = Switch.objects.filter(at__gte=amendment.at).values_list("migrations", flat=True)
    if amendment.release_id != collection.hive.release_id and any(collection.name in each for each in since):
        message = _("Another version of the app has converted these records since. Go back to the earlier one first.")
        raise Refused(message)


def _id_in(entry: Kept) -> str:
    return str((entry.was or entry.became)["id"])


def _holds(row: Row | None, data: object) -> bool:
    return same(row.data, data) if row else data is None


def preview_undo(collection: Collection, amendment: Amendment) -> Undo:
    _require_unconverted(collection, amendment)
    undo = Undo(kept_for(amendment))
    stored = collection.with_ids(map(_id_in, undo.entries))
    earlier = [entry for entry in undo.entries if entry.was]
    faults = misfits(collection.release, collection.name, [entry.was for entry in earlier])
    unfit = {earlier[index].added for index, _cause in faults}
    for entry in undo.entries:
        now = stored.get(_id_in(entry))
        if entry.became and (now is None or now.added != entry.added):
            undo.gone += 1
        elif entry.added in unfit:
            undo.unfit += 1
        elif not _holds(now, entry.was):
            (undo.ready if _holds(now, entry.became) else undo.changed)[entry.added] = now, entry.was
    return undo


def undo_amendment(collection: Collection, amendment: Amendment, *, by: User, ticket: str = "") -> tuple[int, int]:
    """Returns how many records were put back, and how many were left. What is left can still be undone later."""
    require_owner(by, collection.project)
    undo = preview_undo(collection, amendment)
    if ticket and ticket != undo.ticket:
        raise Stale
    edits = undo.ready | undo.changed if ticket else undo.ready
    if not edits:
        raise Refused(_("None of these records is as that change left it, so nothing was undone."))
    with changing(collection.project):
        lock_hive(collection)
        # An account's deletion may just have erased some.
        if kept_for(amendment) != undo.entries:
            raise Stale
        let_go([entry for entry in undo.entries if entry.added in edits])
        places = {_id_in(entry): entry.added for entry in undo.entries if entry.added in edits}
        counts = {"undone": len(edits), "overwritten": len(edits) - len(undo.ready)}
        if left := len(undo.entries) - len(edits):
            Amendment.objects.filter(id=amendment.id).update(count=left, size=amendment.size * left // amendment.count)
        else:
            amendment.delete()
        read_at, kind = collection.hive.version, Amendment.Kind.UNDONE
        save_edits(collection, list(edits.values()), kind, by=by, read_at=read_at, places=places, **counts)
    return len(edits), undo.gone + undo.unfit + len(undo.changed) - counts["overwritten"]


def forget_amendment(collection: Collection, amendment: Amendment, *, by: User) -> None:
    """Erases what it replaced or removed, now."""
    require_owner(by, collection.project)
    with changing(collection.project):
        lock_hive(collection)
        amendment.delete()
        record(collection.project, "records.forgotten", actor=by, collection=collection.name)
