"""Works out, from what has been accepted and approved, which cells a project needs and which are ready.

    plan → approval → design → tests → Bees and screen → the whole gate → (repair) → review → release and preview

`advance` is idempotent: call it after anything has happened. A cell reopens only when its basis changes.
"""

from celery import current_app
from django.db import transaction

from apps.beehub.artifacts import digest
from apps.cells.lifecycle import move, rebase, reopen
from apps.cells.models import Cell, Part
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.evolution import types_within
from apps.formats.files import Files, Json, classify
from apps.hives.models import Hive, Release
from apps.hives.releases import create_release, start_hive
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.review.approvals import is_approved, plan_hash
from apps.review.disputes import pending_disputes
from apps.review.models import Inspection
from apps.review.queue import interrupted_inspection
from apps.review.suites import suites_for
from apps.sandbox.engine import engine_hash

Kind, Status = Cell.Kind, Cell.Status


def queue_inspection(project: Project, jobs: list[Json], **fields: Json) -> None:
    Inspection.objects.create(project=project, jobs=jobs, **fields)
    transaction.on_commit(lambda: current_app.send_task("swarm.inspect", ignore_result=True), robust=True)


def honey_of(app: App, bee: str) -> list[str]:
    """The app's types that a contract uses, directly or not."""
    contract = app.contracts[bee]
    return [
        name for name in types_within(app.schemas, [contract["input"], contract["output"]]) if name in app.all("honey")
    ]


def _whole_job(files: Files) -> tuple[Json, str]:
    """The gate's job for the whole app, and the subject under which its result is kept."""
    job = {"stage": "whole", "files": files, "suites": suites_for(App.parse(files))}
    return job, digest([job, engine_hash()])


def _failures(checks: list[Json]) -> list[str]:
    return [check["message"] for check in checks if not check["passed"]]


def failures_to_repair() -> list[str]:
    """What the gate found wrong with the working files as a whole."""
    _job, subject = _whole_job(working_files())
    results = Inspection.objects.filter(subject=subject).values_list("results", flat=True).first()
    return _failures(results[0]) if results else []


def advance(project: Project) -> None:
    with changing(project):
        pipeline = _Pipeline(project)
        # An imported app has a release and no cells.
        if pipeline.cells or not Release.objects.exists():
            pipeline.advance()


class _Pipeline:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.cells = {(cell.kind, cell.subject): cell for cell in Cell.objects.all()}
        self.ready: set[int] = set()

    def need(self, kind: str, subject: str, basis: Json) -> Cell:
        """The cell, whose inputs are ready."""
        cell = self.cells.get((kind, subject)) or Cell(project=self.project, kind=kind, subject=subject)
        if cell.basis != digest(basis) or cell.status == Status.DROPPED:
            rebase(cell, digest(basis))
        if cell.status == Status.WAITING:
            move(cell, Status.OPEN)
        self.ready.add(cell.id)
        return cell

    def advance(self) -> None:
        self.work_forward()
        for cell in self.cells.values():
            if cell.id in self.ready or cell.status in (Status.DONE, Status.DROPPED):
                continue
            # What was being done or asked rests on inputs that are now being changed.
            status = Status.DROPPED if cell.kind in (Kind.REPAIR, Kind.RULING) else Status.WAITING
            if cell.status != status:
                move(cell, status)

    def work_forward(self) -> None:
        files = working_files()
        plan = self.need(Kind.PLAN, "", self.project.goal)
        if not is_approved(plan, files):
            return
        approved = plan_hash(plan, files)
        if self.need(Kind.DESIGN, "", approved).status != Status.DONE:
            return
        app = App.parse(files)
        self.drop_leftovers(app)
        built = [self.build_bee(app, files, name) for name in app.contracts]
        built.append(self.need(Kind.SCREEN, app.config["screen"], approved).status == Status.DONE)
        for dispute in pending_disputes():
            self.need(Kind.RULING, dispute.cell.subject, dispute.id)
        if not all(built):
            return
        files = working_files()
        checks = self.whole_checks(files)
        if checks is None:
            return
        if failures := _failures(checks):
            # A later change can bring back the very files that an earlier repair mended.
            if (earlier := self.cells.get((Kind.REPAIR, ""))) and earlier.status == Status.DONE:
                reopen(earlier)
            repair = self.need(Kind.REPAIR, "", digest(files))
            if not repair.feedback:
                repair.feedback = failures
                repair.save()
        elif self.need(Kind.REVIEW, "", approved).status == Status.DONE:
            self.release(files, checks)

    def build_bee(self, app: App, files: Files, name: str) -> bool:
        promised = [app.contracts[name], {honey: app.schemas[honey] for honey in honey_of(app, name)}]
        bee = self.cells.get((Kind.BEE, name))
        if bee and bee.extra_tests and self.cells[Kind.TESTS, name].basis != digest(promised):
            # The Reviewer's cases were written for another contract.
            bee.extra_tests = []
            bee.save()
        if self.need(Kind.TESTS, name, promised).status != Status.DONE:
            return False
        suite = [files.get(f"bees/{name}/{leaf}") for leaf in ("tests.json", "properties.js")]
        return self.need(Kind.BEE, name, [promised, suite]).status == Status.DONE

    def drop_leftovers(self, app: App) -> None:
        """Cells and files of Bees and collections that the design no longer has."""
        screen = app.config["screen"]
        for (kind, subject), cell in self.cells.items():
            gone = subject != screen if kind == Kind.SCREEN else subject and subject not in app.contracts
            if gone and cell.status != Status.DROPPED:
                move(cell, Status.DROPPED)
        wanted = {
            "bee": {*app.contracts, screen},
            "tests": app.contracts,
            "properties": app.contracts,
            "seed": app.collections,
        }
        for part in Part.objects.all():
            kind, name = classify(part.path) or ("", "")
            if kind in wanted and name not in wanted[kind]:
                part.delete()

    def whole_checks(self, files: Files) -> list[Json] | None:
        """None while the gate has yet to run on these files."""
        job, subject = _whole_job(files)
        inspection = Inspection.objects.filter(subject=subject).first()
        # What stopped the gate once may stop it every time, so another try waits for the owner's word.
        if inspection is None and not interrupted_inspection():
            queue_inspection(self.project, [job], subject=subject)
        return inspection.results[0] if inspection and inspection.results else None

    def release(self, files: Files, checks: list[Json]) -> None:
        preview = Hive.objects.filter(kind=Hive.Kind.PREVIEW).values("release")
        if not Release.objects.filter(id__in=preview, content_hash=digest(files)).exists():
            artifacts = [part.artifact for part in Part.objects.select_related("artifact")]
            start_hive(create_release(self.project, artifacts, checks), Hive.Kind.PREVIEW)
