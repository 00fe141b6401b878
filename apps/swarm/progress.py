"""Where a project stands, and the one thing that should happen next."""

from dataclasses import dataclass
from functools import cached_property

from django.urls import reverse
from django.utils.translation import gettext as _

from apps.cells.models import Answer, Cell
from apps.cells.parts import working_files
from apps.hives.models import Hive, Incident, Release
from apps.projects.access import Person, role_in
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.releases.history import history
from apps.review.disputes import pending_disputes
from apps.review.models import Inspection
from apps.review.plans import is_approved
from apps.review.queue import interrupted_inspection
from apps.swarm.repairs import open_faults

Kind, Status = Cell.Kind, Cell.Status


@dataclass(frozen=True)
class Next:
    code: str
    text: str
    button: str = ""
    url: str = ""

    @property
    def needs_owner(self) -> bool:
        return self.code in ("approve", "stuck", "dispute", "interrupted", "publish")


class Progress:
    def __init__(self, project: Project, viewer: Person | None = None) -> None:
        """With no viewer, it speaks to the owner."""
        self.project = project
        self.for_owner = viewer is None or role_in(viewer, project) == Membership.Role.OWNER
        with in_projects(project.id):
            self.cells = list(Cell.objects.exclude(status=Status.DROPPED))
            self.plan = next((cell for cell in self.cells if cell.kind == Kind.PLAN), None)
            self.approved = self.plan is None or is_approved(self.plan, working_files())
            self.checking = Inspection.objects.filter(results__isnull=True).exists()
            self.interrupted = interrupted_inspection() is not None
            self.disputes = pending_disputes()
            self.pastes = Answer.objects.count()
            self.history = history()
            releases = {hive.kind: hive.release for hive in Hive.objects.select_related("release")}
        self.live: Release | None = releases.get(Hive.Kind.LIVE)
        self.preview: Release | None = releases.get(Hive.Kind.PREVIEW)
        self.stuck = [cell for cell in self.cells if cell.status == Status.STUCK]

    @cached_property
    def faults(self) -> list[Incident]:
        with in_projects(self.project.id):
            return open_faults()

    @property
    def unpublished(self) -> Release | None:
        checked = not self.checking and not self.interrupted
        finished = self.approved and checked and all(cell.status == Status.DONE for cell in self.cells)
        newer = self.preview and (self.live is None or self.preview.number > self.live.number)
        undone = any(switch.after == self.preview for switch in self.history.ahead)
        return self.preview if finished and newer and not undone else None

    @property
    def on_offer(self) -> Release | None:
        """The release that the owner may publish now, or publish again to change who may open it."""
        return self.unpublished or (self.live if self.next.code == "live" else None)

    @cached_property
    def next(self) -> Next:
        step = self._next_for_owner()
        if step.needs_owner and not self.for_owner:
            return Next(step.code, _("The project is waiting for its owner to decide something."))
        return step

    def _next_for_owner(self) -> Next:
        slug = self.project.slug
        decide = reverse("beekeeping:projects_project_change", args=[self.project.id])
        if self.checking:
            return Next("checking", _("Waggle is checking the work. This takes a few seconds."))
        if self.stuck:
            return Next("stuck", _("One part cannot get past its checks, and needs your say."), _("Decide"), decide)
        if self.disputes:
            return Next("dispute", _("The Builder says that a test is wrong."), _("Rule on it"), decide)
        if self.plan and self.plan.status == Status.DONE and not self.approved:
            return Next("approve", _("The plan is ready for you to read."), _("Read the plan"), decide)
        if any(cell.status == Status.OPEN for cell in self.cells):
            return Next("card", _("A card is ready for an AI."), _("Get the card"), reverse("bee_for", args=[slug]))
        if self.interrupted:
            text = _("Waggle could not finish checking the whole app. Nothing is lost, and nobody is at fault.")
            return Next("interrupted", text, _("Check it again"), decide)
        if self.unpublished:
            return Next(
                "publish", _("Your app has been checked, and is ready to try."), _("Try it and publish"), decide
            )
        if self.live:
            if self.faults and self.for_owner:
                return Next("live", _("Your app is live, but something went wrong in it."), _("Have a look"), decide)
            text = _("Your app is live, on an earlier version.") if self.history.ahead else _("Your app is live.")
            return Next("live", text, _("Open the app"), reverse("live", args=[slug]))
        return Next("idle", _("Nothing is being built, and nothing is published."))

    @property
    def stages(self) -> list[tuple[str, str]]:
        """Each stage's name, and whether it is done, current or ahead."""

        def done(*kinds: str) -> bool:
            return all(cell.status == Status.DONE for cell in self.cells if cell.kind in kinds)

        def begun(kind: str) -> bool:
            return self.plan is None or any(cell.kind == kind for cell in self.cells)

        finished = [
            (_("Plan"), done(Kind.PLAN)),
            (_("Approve"), self.approved),
            (_("Design"), done(Kind.DESIGN)),
            (_("Test"), done(Kind.TESTS)),
            (_("Build"), done(Kind.BEE, Kind.SCREEN, Kind.REPAIR) and begun(Kind.REVIEW)),
            (_("Review"), done(Kind.REVIEW)),
            (_("Publish"), self.next.code == "live"),
        ]
        current = next((index for index, (_name, is_done) in enumerate(finished) if not is_done), len(finished))
        return [
            (name, "done" if index < current else "current" if index == current else "ahead")
            for index, (name, _is_done) in enumerate(finished)
        ]
