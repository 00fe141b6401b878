"""Where a project stands, and the one thing that should happen next."""

from collections import Counter
from functools import cached_property

from django.db.models import Count, Q

from apps.cells.models import Answer, Cell
from apps.cells.parts import working_files
from apps.hives.models import Hive, Incident, Release
from apps.projects.access import Person, part_in
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.releases.history import history
from apps.review.disputes import pending_disputes
from apps.review.models import Inspection
from apps.review.plans import is_approved
from apps.review.queue import interrupted_inspection
from apps.swarm.milestones import Milestone, milestones
from apps.swarm.repairs import open_faults
from apps.swarm.steps import Next, next_step

Kind, Status = Cell.Kind, Cell.Status


class Progress:
    def __init__(self, project: Project, viewer: Person | None = None) -> None:
        """With no viewer, it speaks to the owner."""
        self.project = project
        self.part = Membership.Role.OWNER if viewer is None else part_in(viewer, project)
        self.for_owner = self.part == Membership.Role.OWNER
        with in_projects(project.id):
            # First, so that a verdict which lands between these reads cannot leave a page idle and no longer looking.
            self.checking = Inspection.objects.filter(results__isnull=True).exists()
            needed = Cell.objects.exclude(status=Status.DROPPED)
            counts = list(needed.values_list("kind", "status").annotate(Count("id")).order_by())
            singled_out = list(needed.filter(Q(kind=Kind.PLAN) | Q(status=Status.STUCK)))
            self.plan = next((cell for cell in singled_out if cell.kind == Kind.PLAN), None)
            self.approved = self.plan is None or is_approved(self.plan, working_files())
            self.interrupted = interrupted_inspection() is not None
            self.disputes = pending_disputes()
            self.pastes = Answer.objects.count()
            self.history = history()
            hives = Hive.objects.select_related("release").defer("release__checks")
            releases = {hive.kind: hive.release for hive in hives}
        self.live: Release | None = releases.get(Hive.Kind.LIVE)
        self.preview: Release | None = releases.get(Hive.Kind.PREVIEW)
        self.stuck = [cell for cell in singled_out if cell.status == Status.STUCK]
        # How many cells there are of each kind: in all, finished, and waiting for an answer.
        self.cells, self.done, self.open = Counter[str](), Counter[str](), Counter[str]()
        for kind, status, count in counts:
            self.cells[kind] += count
            self.done[kind] += count * (status == Status.DONE)
            self.open[kind] += count * (status == Status.OPEN)

    @cached_property
    def faults(self) -> list[Incident]:
        with in_projects(self.project.id):
            return open_faults()

    @property
    def unpublished(self) -> Release | None:
        checked = not self.checking and not self.interrupted
        finished = self.approved and checked and self.done == self.cells
        newer = self.preview and (self.live is None or self.preview.number > self.live.number)
        undone = any(switch.after == self.preview for switch in self.history.ahead)
        return self.preview if finished and newer and not undone else None

    @property
    def on_offer(self) -> Release | None:
        """The release that the owner may publish now, or publish again to change who may open it."""
        return self.unpublished or (self.live if self.next.code == "live" else None)

    @cached_property
    def next(self) -> Next:
        return next_step(self.situation, self.project, self.part)

    @cached_property
    def situation(self) -> str:
        if self.project.is_taken_down:
            return "closed"
        if self.checking:
            return "checking"
        if self.stuck:
            return "stuck"
        if self.disputes:
            return "dispute"
        if self.plan and self.plan.status == Status.DONE and not self.approved:
            return "approve"
        if self.project.is_paused:
            return "paused"
        if self.open.total():
            return "card"
        if self.interrupted:
            return "interrupted"
        if self.unpublished:
            return "publish"
        if self.live:
            return "faulty" if self.faults else "earlier" if self.history.ahead else "live"
        return "idle"

    @property
    def stages(self) -> list[Milestone]:
        return milestones(self.cells, self.done, self.next.code, fits_together=Kind.REVIEW in self.cells)
