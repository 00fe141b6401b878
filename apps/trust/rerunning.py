"""Writes each guard's job again from the published secret, runs it, and holds their mark to what happens."""

from collections.abc import Iterator

from apps.audit.entries import Finding
from apps.formats.files import Json
from apps.gate.jobs import run_job, write_job
from apps.trust.hearings import STANDING, Hearing
from apps.trust.lots import digest_of
from apps.trust.records import Mark
from apps.wording import _


def rerun(hearing: Hearing, material: Json, traps: list[Json]) -> Iterator[Finding]:
    promised, cell = hearing.promised, hearing.cell
    if not promised or (digest_of(material, traps), len(traps)) != (promised.digest, promised.traps):
        yield Finding("job.changed", _("The Bee or the traps given for “%(cell)s” are not those promised.", cell=cell))
        return
    for seat in hearing.seats.values():
        trap = None if seat.trap is None else traps[seat.trap]
        fails = run_job(write_job(material, hearing.lot_of(seat).seed, trap)) is not None
        words = {"cell": cell, "person": seat.person}
        if trap and not fails:
            said = _("The trap that person %(person)s was given for “%(cell)s” could not be caught.", **words)
            yield Finding("trap.harmless", said)
        elif not trap and seat.mark == (Mark.OVERTURNED if fails else Mark.MISSED):
            said = _("Person %(person)s was right about “%(cell)s”, and was marked as wrong.", **words)
            yield Finding("mark.wrong", said)
        elif not trap and fails and seat.is_counted and hearing.standing in STANDING:
            said = _("“%(cell)s” is verified, and it fails the job that person %(person)s approved.", **words)
            yield Finding("result.fails", said)
