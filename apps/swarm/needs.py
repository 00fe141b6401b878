"""What the pipelines of apps and of libraries have in common: opening the cells that are needed, and no others."""

from collections.abc import Iterable

from celery import current_app
from django.db import transaction

from apps.beehub.artifacts import digest
from apps.cells.lifecycle import move, rebase, reopen
from apps.cells.models import TRIALS, Cell
from apps.formats.app import App
from apps.formats.evolution import types_within
from apps.formats.files import Files, Json
from apps.gate.job import Job
from apps.projects.models import Project
from apps.review.models import Inspection
from apps.review.suites import is_accepted
from apps.swarm.ways import mender_of, messages_for

Kind, Status = Cell.Kind, Cell.Status


def queue_inspection(project: Project, jobs: list[Job], **fields: Json) -> Inspection:
    transaction.on_commit(lambda: current_app.send_task("swarm.inspect", ignore_result=True), robust=True)
    return Inspection.objects.create(project=project, jobs=jobs, **fields)


def types_named_by(app: App, bee: str) -> list[str]:
    contract = app.contracts[bee]
    return [contract["input"], contract["output"], *contract.get("receives", [])]


def honey_of(app: App, bee: str) -> list[str]:
    """The app's types that a contract uses, directly or not."""
    return [name for name in types_within(app.schemas, types_named_by(app, bee)) if name in app.all("honey")]


def promise_of(app: App, bee: str) -> str:
    """The basis of a Bee's tests and of its code."""
    return digest([app.contracts[bee], {honey: app.schemas[honey] for honey in honey_of(app, bee)}])


def unexcused(checks: list[Json], files: Files) -> list[Json]:
    """All but those that find fault with tests which the owner has accepted."""
    return [each for each in checks if mender_of(each) != Kind.TESTS or not is_accepted(files, each["target"])]


class Needs:
    def __init__(self, project: Project, cells: Iterable[Cell]) -> None:
        self.project = project
        # A Skill's trial has its own copy of the files, so nothing that happens here bears on it.
        self.cells = {(cell.kind, cell.subject): cell for cell in cells if cell.kind not in TRIALS.values()}
        self.ready: set[int] = set()
        self.branch = ""

    def cell(self, kind: str, subject: str) -> Cell:
        if (kind, subject) not in self.cells:
            self.cells[kind, subject] = Cell(project=self.project, kind=kind, subject=subject)
        return self.cells[kind, subject]

    def need(self, kind: str, subject: str, basis: str) -> Cell:
        """The cell, whose inputs are ready."""
        cell = self.cell(kind, subject)
        if cell.basis != basis or cell.status == Status.DROPPED:
            rebase(cell, basis)
        if cell.status == Status.WAITING:
            cell.branch = self.branch or cell.branch
            move(cell, Status.OPEN)
        self.ready.add(cell.id)
        return cell

    def need_scouts(self) -> None:
        """A split rests on nothing that is being built."""
        for cell in list(self.cells.values()):
            if cell.kind == Kind.SPLIT and cell.status != Status.DROPPED:
                self.need(cell.kind, cell.subject, cell.basis)

    def build_bee(self, name: str, promise: str) -> bool:
        bee = self.cells.get((Kind.BEE, name))
        if bee and (bee.extra_tests or bee.counterexamples) and self.cells[Kind.TESTS, name].basis != promise:
            # They were found for another contract.
            bee.extra_tests, bee.counterexamples = [], []
            bee.save()
        if self.need(Kind.TESTS, name, promise).status != Status.DONE:
            return False
        # New tests leave a finished Bee alone, until the whole gate finds that it fails them.
        return self.need(Kind.BEE, name, promise).status == Status.DONE

    def send_back(self, kind: str, checks: list[Json]) -> bool:
        """Opens again each finished cell of this kind that the whole gate has found wanting."""
        bees = dict.fromkeys(check["target"] for check in checks if mender_of(check) == kind)
        for cell in (self.cells[kind, bee] for bee in bees):
            cell.feedback = messages_for([check for check in checks if check["target"] == cell.subject], kind)
            reopen(cell)
            move(cell, Status.OPEN)
        return bool(bees)

    def set_the_rest_aside(self) -> None:
        for cell in self.cells.values():
            if cell.id in self.ready or cell.status in (Status.DONE, Status.DROPPED):
                continue
            # What was being done or asked rests on inputs that are now being changed.
            passing = cell.kind in (Kind.RULING, Kind.SKILL) or (cell.kind == Kind.REPAIR and not was_asked_for(cell))
            status = Status.DROPPED if passing else Status.WAITING
            if cell.status != status:
                move(cell, status)


def was_asked_for(repair: Cell) -> bool:
    """A repair has notes only while something that the owner has said to it is still to be done."""
    return bool(repair.notes) and repair.status != Status.DROPPED
