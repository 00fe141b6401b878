"""Makes a cell's job for the gate: apps/intake's rules, and what only the database knows."""

from dataclasses import asdict

from apps.beehub.artifacts import digest
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.cells.parts import files_at, paths_read_by
from apps.formats.app import App
from apps.formats.files import Files, Json
from apps.goals.designs import trespasses
from apps.goals.sequence import in_hand, may_split_instead
from apps.goals.splits import parent_of
from apps.intake.jobs import Slot, job_of, take_in
from apps.llm.reader import Reading
from apps.review.suites import has_built_bee, suites_for
from apps.swarm.pipeline import whole_job
from apps.wording import in_english

Kind = Cell.Kind


def slot_of(cell: Cell, files: Files) -> Slot:
    """A card may be for several of a library's cells, and each one's slot holds only what that one needs."""
    own = files if cell.reads is None else {path: files[path] for path in sorted(paths_read_by(cell)) if path in files}
    slot = Slot(str(cell.kind), cell.subject, cell.reads, dict(cell.draft), dict(own))
    if cell.kind == Kind.PLAN:
        slot.may_split, slot.fixed = may_split_instead(), list(feature.examples if (feature := in_hand()) else ())
    if cell.kind == Kind.SPLIT or slot.may_split:
        slot.splitting = asdict(parent_of(cell))
    return slot


def take(cell: Cell, reading: Reading, files: Files) -> Json:
    job = job_for(cell, reading, files)
    move(cell, Cell.Status.CHECKING)
    return job


@in_english()
def job_for(cell: Cell, reading: Reading, files: Files) -> Json:
    """It changes the cell's draft, in memory only."""
    problems = take_in(slot := slot_of(cell, files), reading)
    # One dictionary for both, since a file that trespasses is taken out of it.
    cell.draft = slot.draft
    if slot.designs_a_feature:
        problems += trespasses(cell)
    job: Json = {"cell": cell.id, "basis": cell.basis, "draft": digest(cell.draft)}
    job |= job_of(slot, reading, problems, files_at)
    if job.get("stage") == "whole":
        return job | whole_job(job["files"])
    if job.get("stage") in (Kind.TESTS, Kind.BEE):
        # Which tests are hidden depends on the suite, which a Tester's answer changes.
        return job | {"suites": suites_for(App.parse(job["files"])), "built": has_built_bee(cell)}
    return job
