"""Works out, from what has been accepted and approved, which cells a project needs and which are ready.

    plan → approval → design → tests → Bees and screen → the whole gate → (mending) → review → release and preview

`advance` is idempotent: call it after anything has happened. A cell reopens only when its basis changes.
"""

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet

from apps.beehub.artifacts import digest
from apps.cells.leases import end_leases_of_outsiders
from apps.cells.lifecycle import move, rebase, reopen
from apps.cells.models import Cell, Part
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.evolution import types_within
from apps.formats.files import Files, Json, classify, of_kinds
from apps.gate.memory import gate_hash
from apps.hives.models import Hive, Release
from apps.hives.releases import create_release, start_hive
from apps.projects.changes import changing, touch
from apps.projects.models import Project
from apps.review.disputes import pending_disputes
from apps.review.golden import golden_files
from apps.review.models import Inspection
from apps.review.plans import is_approved, requested_examples
from apps.review.queue import interrupted_inspection
from apps.review.suites import is_accepted, suites_for
from apps.swarm.ways import mender_of, messages_for

Kind, Status = Cell.Kind, Cell.Status

_NOT_THE_ARCHITECTS = ("name", "summary", "questions", "look", "version")


def queue_inspection(project: Project, jobs: list[Json], **fields: Json) -> None:
    Inspection.objects.create(project=project, jobs=jobs, **fields)
    transaction.on_commit(lambda: current_app.send_task("swarm.inspect", ignore_result=True), robust=True)


def honey_of(app: App, bee: str) -> list[str]:
    """The app's types that a contract uses, directly or not."""
    contract = app.contracts[bee]
    return [
        name for name in types_within(app.schemas, [contract["input"], contract["output"]]) if name in app.all("honey")
    ]


def whole_job(files: Files) -> Json:
    """The gate's job for the whole app, beside the live version and what was approved of earlier ones."""
    return {
        "stage": "whole",
        "files": {**files, **golden_files(digest(files))},
        "earlier": of_kinds(files_of(Hive.Kind.LIVE), "plan", "app", "honey", "dance", "contract", "bee", "language"),
        "suites": suites_for(App.parse(files)),
    }


def _subject(job: Json) -> str:
    """What the result of a job for the whole app is kept under."""
    return digest([job, gate_hash()])


def whole_results(files: Files) -> list[Json]:
    """What the gate found of these files as a whole, if it has run on them."""
    if live := Release.objects.filter(id__in=_release_of(Hive.Kind.LIVE), content_hash=digest(files)).first():
        return list(live.checks)
    results = Inspection.objects.filter(subject=_subject(whole_job(files))).values_list("results", flat=True).first()
    return list(results[0]) if results else []


def failures_to_repair() -> list[str]:
    return messages_for(whole_results(working_files()), Kind.REPAIR)


def files_of(kind: str) -> dict[str, str]:
    """Of the release that this kind of Hive is running."""
    release = Release.objects.filter(id__in=_release_of(kind)).defer("checks").first()
    return release.files() if release else {}


def _release_of(kind: str) -> QuerySet[Hive, Json]:
    return Hive.objects.filter(kind=kind).values("release")


def _is_excused(check: Json, files: Files) -> bool:
    return mender_of(check) == Kind.TESTS and is_accepted(files, check["target"])


def _was_asked_for(repair: Cell) -> bool:
    """A repair has notes only while something that the owner has said to it is still to be done."""
    return bool(repair.notes) and repair.status != Status.DROPPED


def advance(project: Project) -> None:
    with changing(project):
        end_leases_of_outsiders(project)
        touch(project.id)
        pipeline = Pipeline(project)
        # An imported app has a release and no cells.
        if pipeline.cells or not Release.objects.exists():
            pipeline.advance()


class Pipeline:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.cells = {(cell.kind, cell.subject): cell for cell in Cell.objects.all()}
        self.ready: set[int] = set()
        self.approved: Json = None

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
            passing = cell.kind == Kind.RULING or (cell.kind == Kind.REPAIR and not _was_asked_for(cell))
            status = Status.DROPPED if passing else Status.WAITING
            if cell.status != status:
                move(cell, status)

    def work_forward(self) -> None:
        files = working_files()
        plan = self.need(Kind.PLAN, "", self.project.goal)
        if not is_approved(plan, files):
            return
        app, examples = App.parse(files), requested_examples()
        structure = {key: value for key, value in app.plan.items() if key not in _NOT_THE_ARCHITECTS}
        if self.need(Kind.DESIGN, "", [structure, examples]).status != Status.DONE:
            return
        # The owner's words reach the screen even when the plan stays the same: they may be about how it looks.
        self.approved = [app.plan, examples, plan.notes]
        self.drop_leftovers(app)
        built = [self.build_bee(app, name) for name in app.contracts]
        built.append(self.need(Kind.SCREEN, app.config["screen"], self.approved).status == Status.DONE)
        for dispute in pending_disputes():
            self.need(Kind.RULING, dispute.cell.subject, dispute.id)
        if not all(built):
            return
        files = working_files()
        if not (checks := whole_results(files)):
            self.inspect(files)
            return
        unexcused = [check for check in checks if not _is_excused(check, files)]
        if self.send_back(Kind.BEE, checks) or self.repair(files, checks) or self.send_back(Kind.TESTS, unexcused):
            return
        if self.need(Kind.REVIEW, "", self.approved).status == Status.DONE:
            self.release(files, checks)

    def send_back(self, kind: str, checks: list[Json]) -> bool:
        """Opens again each finished cell of this kind that the whole gate has found wanting."""
        bees = dict.fromkeys(check["target"] for check in checks if mender_of(check) == kind)
        for cell in (self.cells[kind, bee] for bee in bees):
            cell.feedback = messages_for([check for check in checks if check["target"] == cell.subject], kind)
            reopen(cell)
            move(cell, Status.OPEN)
        return bool(bees)

    def repair(self, files: Files, checks: list[Json]) -> bool:
        """Whether one is needed: for what the gate found, or because the owner has asked for it."""
        failures, earlier = messages_for(checks, Kind.REPAIR), self.cells.get((Kind.REPAIR, ""))
        if not failures and not (earlier and _was_asked_for(earlier)):
            return False
        # A later change can bring back the very files that an earlier repair mended.
        if earlier and earlier.status == Status.DONE:
            reopen(earlier)
        repair = self.need(Kind.REPAIR, "", files)
        if not repair.feedback:
            repair.feedback = failures
            repair.save()
        return True

    def build_bee(self, app: App, name: str) -> bool:
        promised = [app.contracts[name], {honey: app.schemas[honey] for honey in honey_of(app, name)}]
        bee = self.cells.get((Kind.BEE, name))
        if bee and bee.extra_tests and self.cells[Kind.TESTS, name].basis != digest(promised):
            # The Reviewer's cases were written for another contract.
            bee.extra_tests = []
            bee.save()
        if self.need(Kind.TESTS, name, promised).status != Status.DONE:
            return False
        # New tests leave a finished Bee alone, until the whole gate finds that it fails them.
        return self.need(Kind.BEE, name, promised).status == Status.DONE

    def drop_leftovers(self, app: App) -> None:
        """Cells and files of Bees and collections that the design no longer has."""
        screen = app.config["screen"]
        for (kind, subject), cell in self.cells.items():
            gone = subject != screen if kind == Kind.SCREEN else subject and subject not in app.contracts
            if gone and cell.status != Status.DROPPED:
                move(cell, Status.DROPPED)
        wanted = {
            "bee": {*app.contracts, screen},
            **dict.fromkeys(("tests", "properties", "reference"), app.contracts),
            "seed": app.collections,
        }
        for part in Part.objects.all():
            kind, name = classify(part.path) or ("", "")
            if kind in wanted and name not in wanted[kind]:
                part.delete()

    def inspect(self, files: Files) -> None:
        subject = _subject(job := whole_job(files))
        # What stopped the gate once may stop it every time, so another try waits for the owner's word.
        if not Inspection.objects.filter(subject=subject).exists() and not interrupted_inspection():
            queue_inspection(self.project, [job], subject=subject)

    def release(self, files: Files, checks: list[Json]) -> None:
        if not Release.objects.filter(id__in=_release_of(Hive.Kind.PREVIEW), content_hash=digest(files)).exists():
            artifacts = [part.artifact for part in Part.objects.select_related("artifact")]
            start_hive(create_release(self.project, artifacts, checks), Hive.Kind.PREVIEW)
