"""Works out, from what has been accepted and approved, which cells a project needs and which are ready.

    plan → approval → (a Skill) → design → tests → Bees and screen → the whole gate → (mending) → review → release

`advance` is idempotent: call it after anything has happened. A cell reopens only when its basis changes. A big app
goes round once for each of its features. libraries.py has the pipeline of a library.
"""

from apps.beehub.artifacts import digest
from apps.catalogue.models import Use
from apps.catalogue.offers import asked_for
from apps.cells.leases import end_leases_of_outsiders
from apps.cells.lifecycle import move, reopen
from apps.cells.models import Cell, Part
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.files import Files, Json, classify
from apps.goals.models import Feature
from apps.goals.sequence import begin_next, resume
from apps.hives.models import Hive, Release
from apps.hives.releases import create_release, start_hive
from apps.memory.learning import learn_release
from apps.projects.changes import changing, touch
from apps.projects.models import Project
from apps.review.disputes import pending_disputes
from apps.review.models import Inspection
from apps.review.plans import is_approved, last_approved, requested_examples
from apps.review.queue import interrupted_inspection
from apps.swarm.libraries import advance_library
from apps.swarm.needs import Needs, promise_of, queue_inspection, unexcused, was_asked_for
from apps.swarm.repositories import advance_repository
from apps.swarm.reusing import end_use, is_as_it_came, make_own, uses_in_force
from apps.swarm.ways import mender_of, messages_for
from apps.swarm.whole import release_of, subject_of, whole_job, whole_results
from apps.training.gaps import gaps_in, is_offered

Kind, Status = Cell.Kind, Cell.Status

_NOT_THE_ARCHITECTS = ("name", "summary", "questions", "look", "version")


def advance(project: Project) -> None:
    with changing(project):
        end_leases_of_outsiders(project)
        touch(project.id)
        if project.is_library:
            advance_library(project)
            return
        if project.repository:
            advance_repository(project)
            return
        pipeline = Pipeline(project)
        # An imported app has a release and no cells.
        if pipeline.cells or not Release.objects.exists():
            pipeline.advance()


class Pipeline(Needs):
    def __init__(self, project: Project) -> None:
        super().__init__(project, Cell.objects.all())
        self.approved = ""
        self.uses: dict[str, Use] = {}

    def advance(self) -> None:
        self.need_scouts()
        if self.has_something_to_plan():
            self.work_forward()
        self.set_the_rest_aside()

    def has_something_to_plan(self) -> bool:
        """Once a goal is split, its plan waits for the first feature."""
        if not Feature.objects.exists():
            return True
        plan, live = self.cells[Kind.PLAN, ""], release_of(Hive.Kind.LIVE)
        if release_of(Hive.Kind.PREVIEW).filter(release__in=live).exists():
            Feature.objects.filter(state=Feature.State.OFFERED).update(state=Feature.State.DONE)
        if feature := resume(plan) or begin_next(plan):
            self.branch = feature.branch
        elif not last_approved():
            reopen(plan)
            return False
        return True

    def work_forward(self) -> None:
        files = working_files()
        plan = self.need(Kind.PLAN, "", digest(self.project.goal))
        if not is_approved(plan, files):
            return
        app, examples = App.parse(files), requested_examples()
        structure = {key: value for key, value in app.plan.items() if key not in _NOT_THE_ARCHITECTS}
        basis = digest([structure, examples, *asked_for(self.project, plan)])
        if self.lacks_skills(app.plan, basis) or self.need(Kind.DESIGN, "", basis).status != Status.DONE:
            return
        # The owner's words reach the screen even when the plan stays the same: they may be about how it looks.
        self.approved = digest([app.plan, examples, plan.notes])
        self.uses = uses_in_force()
        self.drop_leftovers(app)
        built = [self.build_bee(name, promise_of(app, name)) for name in app.contracts]
        built.append(self.need(Kind.SCREEN, app.config["screen"], self.approved).status == Status.DONE)
        for dispute in pending_disputes():
            self.need(Kind.RULING, dispute.cell.subject, digest(dispute.id))
        if not all(built):
            return
        files = working_files()
        if not (checks := whole_results(files)):
            self.inspect(files)
            return
        weak = unexcused(checks, files)
        if self.send_back(Kind.BEE, checks) or self.repair(files, checks) or self.send_back(Kind.TESTS, weak):
            return
        if self.need(Kind.REVIEW, "", self.approved).status == Status.DONE:
            self.release(files, checks)

    def lacks_skills(self, plan: Json, basis: str) -> bool:
        """Whether one is being written, or waits for the owner. Once this design has begun, none is asked for."""
        if (design := self.cells.get((Kind.DESIGN, ""))) and design.basis == basis:
            return False
        cells = [self.need(Kind.SKILL, name, digest(said)) for name, said in gaps_in(plan).items()]
        return any(cell.status != Status.DONE or is_offered(cell.subject) for cell in cells)

    def build_bee(self, name: str, promise: str) -> bool:
        if name in self.uses and is_as_it_came(self.uses[name], promise):
            return True
        self.own(name)
        return super().build_bee(name, promise)

    def send_back(self, kind: str, checks: list[Json]) -> bool:
        for check in (check for check in checks if mender_of(check) == kind):
            self.own(check["target"])
        return super().send_back(kind, checks)

    def own(self, bee: str) -> None:
        if self.uses.pop(bee, None):
            self.cells |= {(cell.kind, cell.subject): cell for cell in make_own(self.project, bee)}

    def repair(self, files: Files, checks: list[Json]) -> bool:
        """Whether one is needed: for what the gate found, or because the owner has asked for it."""
        failures, earlier = messages_for(checks, Kind.REPAIR), self.cells.get((Kind.REPAIR, ""))
        if not failures and not (earlier and was_asked_for(earlier)):
            return False
        # A later change can bring back the very files that an earlier repair mended.
        if earlier and earlier.status == Status.DONE:
            reopen(earlier)
        repair = self.need(Kind.REPAIR, "", digest(files))
        if not repair.feedback:
            repair.feedback = failures
            repair.save()
        return True

    def drop_leftovers(self, app: App) -> None:
        """Cells and files of Bees and collections that the design no longer has."""
        screen = app.config["screen"]
        for (kind, subject), cell in self.cells.items():
            gone = subject != screen if kind == Kind.SCREEN else subject and subject not in app.contracts
            if gone and kind not in (Kind.SPLIT, Kind.SKILL) and cell.status != Status.DROPPED:
                move(cell, Status.DROPPED)
        for bee in self.uses.keys() - app.contracts.keys():
            end_use(self.uses.pop(bee), Use.End.DROPPED)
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
        subject = subject_of(job := whole_job(files))
        # What stopped the gate once may stop it every time, so another try waits for the owner's word.
        if not Inspection.objects.filter(subject=subject).exists() and not interrupted_inspection():
            queue_inspection(self.project, [job], subject=subject)

    def release(self, files: Files, checks: list[Json]) -> None:
        if not Release.objects.filter(id__in=release_of(Hive.Kind.PREVIEW), content_hash=digest(files)).exists():
            artifacts = [part.artifact for part in Part.objects.select_related("artifact")]
            start_hive(create_release(self.project, artifacts, checks), Hive.Kind.PREVIEW)
            learn_release(self.project, files)
        Feature.objects.filter(state=Feature.State.BUILDING).update(state=Feature.State.OFFERED)
