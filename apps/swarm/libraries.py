"""A library's pipeline. Its Bees cannot call each other, so each leaf goes its own way, and all go at once.

    split → design → tests → Bees → the whole gate, on that feature → review;  and when all are done, a release

It looks only at the features in which something has moved, so its cost does not grow with the library.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from apps.beehub.artifacts import BY_HAND, Provenance, digest
from apps.cells.lifecycle import move, reopen
from apps.cells.models import Cell, Part
from apps.cells.parts import adopt, files_at, files_for, paths_of_bee
from apps.cells.shelving import count_as_done, shelve
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.gate.job import Job
from apps.goals.designs import with_their_types
from apps.goals.holdings import contracts_called_by, held_by, hold
from apps.goals.models import Feature, Holding
from apps.hives.models import Release
from apps.hives.releases import create_release
from apps.memory.learning import learn_release
from apps.projects.models import Project
from apps.projects.scope import prepared, prepared_update
from apps.review.disputes import pending_disputes
from apps.review.queue import has_platform_fault
from apps.review.suites import suites_for
from apps.swarm.needs import Needs, honey_of, promise_of, queue_inspection, unexcused
from apps.swarm.ways import messages_for
from config.prepared import Update

Kind, Status, State = Cell.Kind, Cell.Status, Feature.State

_OF_A_BEE = (Kind.TESTS, Kind.BEE, Kind.RULING)
_UNHEEDED = ~Q(status=F("heeded"))


@prepared
def _moved() -> QuerySet[Cell, tuple[int, str, str, str, bool]]:
    """Each with whether its feature has a Bee that is yet to be finished."""
    unfinished = Cell.objects.filter(feature=OuterRef("feature"), kind=Kind.BEE)
    unfinished = unfinished.exclude(status__in=[Status.DONE, Status.DROPPED])
    # A cell that is only going to and from the gate changes nothing for any other.
    moved = Cell.objects.filter(_UNHEEDED).exclude(status__in=[Status.OPEN, Status.CHECKING]).order_by()
    return moved.values_list("id", "kind", "status", "feature", Exists(unfinished))


@prepared
def _waking() -> QuerySet[Feature, str]:
    is_checked = Q(state=State.CHECKING, inspection__results__isnull=False)
    return Feature.objects.filter(Q(state=State.READY) | is_checked).values_list("path", flat=True)


@prepared_update
def _heed(cell_id: int) -> Update:
    return Cell.objects.filter(id=cell_id), {"heeded": F("status")}


def _stirred() -> set[str]:
    """The paths of the features that may have a step to take. A finished Bee gives none, unless it was the last."""
    paths = set(_waking())
    for cell_id, kind, status, path, has_unfinished in _moved():
        if (kind, status) == (Kind.BEE, Status.DONE) and has_unfinished:
            _heed(cell_id)
        else:
            paths.add(path)
    return paths


def advance_library(project: Project) -> None:
    """Call it inside `changing`."""
    if not (paths := _stirred()):
        return
    cells = defaultdict(list)
    for cell in Cell.objects.filter(feature__in=paths).order_by():
        cells[cell.feature].append(cell)
    features = list(Feature.objects.filter(path__in=paths).defer("proposal", "goal", "examples").order_by("id"))
    for feature in features:
        FeaturePipeline(project, feature, cells[feature.path]).advance()
    Cell.objects.filter(_UNHEEDED, feature__in=paths).update(heeded=F("status"))
    is_settled = all(feature.state in (State.SPLIT, State.DONE) for feature in features)
    if is_settled and not Feature.objects.exclude(state__in=[State.SPLIT, State.DONE]).exists():
        _release(project)


def _release(project: Project) -> None:
    leaves = Feature.objects.filter(state=State.DONE).order_by("id")
    held = set(Holding.objects.filter(is_spare=False).values_list("path", flat=True))
    wanted = {
        path for each in held for path in (paths_of_bee(each.split("/")[1]) if each.startswith("bees/") else [each])
    }
    wanted |= {path for examples in leaves.values_list("examples", flat=True) for path in examples}
    artifacts = [part.artifact for part in Part.objects.select_related("artifact") if part.path in wanted]
    last = Release.objects.order_by("number").values_list("content_hash", flat=True).last()
    if last != digest({each.path: each.text for each in artifacts}):
        found: Iterable[Any] = leaves.values_list("inspection__results", flat=True)
        create_release(project, artifacts, [check for results in found for check in results[0]])
        learn_release(project, {each.path: each.text for each in artifacts})


class FeaturePipeline(Needs):
    def __init__(self, project: Project, feature: Feature, cells: list[Cell]) -> None:
        super().__init__(project, cells)
        self.feature, self.branch = feature, feature.branch

    def cell(self, kind: str, subject: str) -> Cell:
        cell = super().cell(kind, subject)
        if cell.reads is None:
            cell.feature = self.feature.path
            cell.reads = self.cells[Kind.TESTS, subject].reads if kind in (Kind.BEE, Kind.RULING) else []
        return cell

    def need(self, kind: str, subject: str, basis: str) -> Cell:
        cell = self.cell(kind, subject)
        if cell.status == Status.DROPPED and cell.basis == basis:
            count_as_done(cell)
        return super().need(kind, subject, basis)

    def advance(self) -> None:
        self.need_scouts()
        if not self.feature.is_leaf:
            return
        before = self.feature.state, self.feature.inspection_id
        self.feature.state = self.work_forward()
        self.set_the_rest_aside()
        if before != (self.feature.state, self.feature.inspection_id):
            self.feature.save(update_fields=["state", "inspection"])

    def work_forward(self) -> str:
        """Returns the state that the feature is then in."""
        feature = self.feature
        design = self.need(Kind.DESIGN, feature.path, digest(feature.id))
        is_redesigned = design.status == Status.DONE and design.heeded != Status.DONE
        if feature.state == State.READY or is_redesigned:
            self.gather(design)
        if design.status != Status.DONE:
            return State.BUILDING
        if feature.state == State.READY or is_redesigned:
            promises = self.lay_out(design)
        else:
            suites = (cell for cell in self.cells.values() if cell.kind == Kind.TESTS)
            promises = {cell.subject: cell.basis for cell in suites if cell.status != Status.DROPPED}
        built = [self.build_bee(name, promise) for name, promise in promises.items()]
        if any(cell.status == Status.DISPUTED for cell in self.cells.values()):
            for dispute in (each for each in pending_disputes() if each.cell.subject in promises):
                self.need(Kind.RULING, dispute.cell.subject, digest(dispute.id))
        return self.finish_off(design, promises) if all(built) else State.BUILDING

    def gather(self, design: Cell) -> None:
        """Settles which files are the feature's: its examples, its contracts, and the types that those name."""
        examples = self.feature.examples
        if design.status != Status.DONE or files_at(examples) != examples:
            adopt(self.project, examples, Provenance(None, BY_HAND))
        contracts = files_at([path for path in held_by(self.feature) if path.startswith("bees/")])
        files = with_their_types(contracts)
        hold(self.feature, {*files, *contracts_called_by(examples)})
        design.reads = sorted([*files, *examples])
        design.save(update_fields=["reads"])

    def lay_out(self, design: Cell) -> dict[str, str]:
        """Takes over the cells of Bees that it has inherited, and drops those of Bees that it has lost."""
        app = App.parse(files_for([design]))
        others = Cell.objects.filter(kind__in=_OF_A_BEE, subject__in=app.contracts).exclude(feature=self.feature.path)
        self.cells |= {(cell.kind, cell.subject): cell for cell in others}
        for name in app.contracts:
            self.cell(Kind.TESTS, name)
        for cell in (cell for cell in self.cells.values() if cell.kind in _OF_A_BEE):
            if cell.subject not in app.contracts:
                shelve(cell)
                continue
            calls = [f"calls/{name}.json" for name, call in app.all("call").items() if call["bee"] == cell.subject]
            cell.reads = [*(f"honey/{name}.json" for name in honey_of(app, cell.subject)), *calls]
            cell.feature, cell.branch = self.feature.path, self.branch
            if cell.pk:
                cell.save(update_fields=["reads", "feature", "branch"])
        return {name: promise_of(app, name) for name in app.contracts}

    def finish_off(self, design: Cell, promises: dict[str, str]) -> str:
        paths = [*(design.reads or ()), *(path for name in promises for path in paths_of_bee(name))]
        files = files_at(paths)
        results = self.inspect(files)
        if results is None:
            return State.CHECKING
        if has_platform_fault(results):
            return State.INTERRUPTED
        checks = results[0]
        if failures := messages_for(checks, Kind.REPAIR):
            design.feedback = failures
            reopen(design)
            move(design, Status.OPEN)
        if failures or self.send_back(Kind.BEE, checks) or self.send_back(Kind.TESTS, unexcused(checks, files)):
            return State.BUILDING
        review = self.need(Kind.REVIEW, self.feature.path, digest([self.feature.id, promises]))
        if review.reads != paths:
            review.reads = paths
            review.save(update_fields=["reads"])
        return State.DONE if review.status == Status.DONE else State.BUILDING

    def inspect(self, files: Files) -> list[list[Json]] | None:
        """What the whole gate has found of the feature. If it has yet to look at these files, it is asked to."""
        suites = suites_for(App.parse(of_kinds(files, "tests")))
        job: Job = {"stage": "whole", "files": files, "earlier": {}, "suites": suites}
        last = self.feature.inspection
        # One that Waggle could not finish has lost its subject. Another try waits for the owner's word.
        if last and (last.subject == digest(job) or (not last.subject and self.feature.state != State.BUILDING)):
            return last.results
        self.feature.inspection = queue_inspection(self.project, [job], subject=digest(job))
        return None


def feature_results(path: str) -> list[Json]:
    """What the whole gate last found of a feature."""
    results = Feature.objects.filter(path=path).values_list("inspection__results", flat=True).first()
    return list(results[0]) if results else []
