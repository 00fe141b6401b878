"""Memories that outlast a run. A rehearsal and a trial leave none."""

from collections.abc import Sequence

from django.conf import settings
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.councils.models import Run
from apps.deliberation.bindings import is_protected
from apps.deliberation.journal import Entry
from apps.deliberation.memories import LONGEST_NOTE, Note, lasting, notes_in
from apps.deliberation.package import Package
from apps.formats.text import legible
from apps.memory.recollections import as_notes, keep, kept_in
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing


def earlier_notes(run: Run, package: Package) -> list[Note]:
    """A seat may repeat what it recalls, so it gets nothing from a run that fewer people could read."""
    if not settings.MEMORY or not (namespaces := lasting(package).values()):
        return []
    circles = Run.Readers.values[Run.Readers.values.index(run.readers) :]
    return as_notes(kept_in(run.project, namespaces).filter(readers__in=circles).exclude(council=run.id))


def keep_notes(run: Run, package: Package, fresh: Sequence[Entry]) -> None:
    if settings.MEMORY and run.filler not in (Run.Filler.SCRIPT, Run.Filler.SIMULATION):
        for entry, note in notes_in(fresh):
            if note.namespace in lasting(package).values():
                keep(run.project, note, readers=run.readers, seat=entry.author, council=run.id)


def teachable(package: Package) -> dict[str, str]:
    return {name: at for name, at in lasting(package).items() if not is_protected(package.constitution, at)}


def teach(*, run: Run, package: Package, by: User, identity: str, words: str) -> None:
    """The owner may write even where seats can only read."""
    text = " ".join(legible(words).split())
    with changing(run.project):
        require_owner(by, run.project)
        if identity not in teachable(package):
            raise Refused(_("This council keeps no such memory. Choose one from its list."))
        if not 0 < len(text) <= LONGEST_NOTE:
            raise Refused(_("A memory must have between 1 and %(n)d characters.") % {"n": LONGEST_NOTE})
        if package.constitution.has_canary(text):
            raise Refused(_("This holds words from the held-out cases. Write it without them."))
        keep(run.project, Note(teachable(package)[identity], "note", text), readers=run.readers, by=by)
