"""Makes a cell's job for the gate: apps/intake's rules, and what only the database knows."""

from dataclasses import asdict

from apps.beehub.artifacts import digest
from apps.catalogue.offers import as_offers, taken_in
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.cells.parts import files_at, paths_read_by
from apps.formats.app import App
from apps.formats.files import Files
from apps.gate.job import Job
from apps.goals.designs import trespasses
from apps.goals.sequence import in_hand, may_split_instead
from apps.goals.splits import parent_of
from apps.intake.jobs import Slot, job_of, take_in
from apps.llm.reader import Reading
from apps.repositories.steps import is_step, slot_for
from apps.review.suites import has_built_bee, suites_for
from apps.swarm.whole import whole_job
from apps.training.trials import case_of, is_trial, stand_in
from apps.wording import in_english

Kind = Cell.Kind


def slot_of(cell: Cell, files: Files) -> Slot:
    """A card may be for several of a library's cells, and each one's slot holds only what that one needs."""
    if is_step(cell):
        return slot_for(cell)
    if is_trial(cell):
        return slot_of(stand_in(cell), case_of(cell).files)
    own = files if cell.reads is None else {path: files[path] for path in sorted(paths_read_by(cell)) if path in files}
    slot = Slot(str(cell.kind), cell.subject, cell.reads, dict(cell.draft), dict(own))
    if cell.kind == Kind.PLAN:
        slot.may_split, slot.fixed = may_split_instead(), list(feature.examples if (feature := in_hand()) else ())
    if cell.kind == Kind.SPLIT or slot.may_split:
        slot.splitting = asdict(parent_of(cell))
    return slot


def take(cell: Cell, reading: Reading, files: Files) -> Job:
    job = job_for(cell, reading, files)
    move(cell, Cell.Status.CHECKING)
    return job


@in_english()
def job_for(cell: Cell, reading: Reading, files: Files) -> Job:
    """It changes the cell's draft, in memory only."""
    if is_trial(cell):
        return _trial_job(cell, reading)
    return _job(cell, reading, files, holds_files=True)


def _trial_job(cell: Cell, reading: Reading) -> Job:
    """The rest of the app is built, so a screen meets the examples at once, and tests meet a Bee known to be right."""
    job = _job(double := stand_in(cell), reading, case_of(cell).files, holds_files=False)
    cell.draft = double.draft
    if job.get("stage") == Kind.SCREEN:
        return job | whole_job(job["files"])
    return job | {"built": True, "is_proven": True} if job.get("stage") == Kind.TESTS else job


def _job(cell: Cell, reading: Reading, files: Files, *, holds_files: bool) -> Job:
    problems = take_in(slot := slot_of(cell, files), reading)
    if slot.kind == Kind.DESIGN:
        slot.offers = as_offers(taken_in(slot.draft).values())
    # One dictionary for both, since a file that trespasses is taken out of it.
    cell.draft = slot.draft
    if slot.designs_a_feature and holds_files:
        problems += trespasses(cell)
    job: Job = {"cell": cell.id, "basis": cell.basis, "draft": digest(cell.draft)}
    job |= job_of(slot, reading, problems, files_at)
    if job.get("stage") == "whole":
        return job | whole_job(job["files"])
    if job.get("stage") in (Kind.TESTS, Kind.BEE):
        # Which tests are hidden depends on the suite, which a Tester's answer changes.
        return job | {"suites": suites_for(App.parse(job["files"])), "built": has_built_bee(cell)}
    return job
