"""Where a project stands, and the one thing that should happen next."""

from collections import Counter
from functools import cached_property

from django.db.models import Count, Func, IntegerField, QuerySet

from apps.beehub.artifacts import digest
from apps.cells.models import TRIALS, Answer, Cell
from apps.cells.parts import working_files
from apps.goals.models import Feature
from apps.goals.publishing import published_release
from apps.hives.models import Hive, Incident, Release
from apps.projects.access import Person, part_in
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects, prepared
from apps.releases.history import History, history
from apps.repositories.models import RepositoryCell
from apps.review.disputes import pending_disputes
from apps.review.models import Inspection
from apps.review.plans import is_approved
from apps.review.queue import interrupted_inspection
from apps.scores.evolutions import first_due
from apps.scores.models import Evolution
from apps.scores.upgrades import open_offers
from apps.skills.models import SkillVersion
from apps.swarm.milestones import Milestone, library_milestones, milestones, repository_milestones
from apps.swarm.repairs import open_faults
from apps.swarm.steps import Next, next_step

Kind, Status = Cell.Kind, Cell.Status

_MOST_SHOWN = 20


@prepared
def _at_the_gate() -> QuerySet[Inspection, int]:
    return Inspection.objects.filter(results__isnull=True).values_list("id", flat=True)[:1]


@prepared
def _cell_counts() -> QuerySet[Cell, tuple[str, str, int]]:
    return Cell.objects.exclude(status=Status.DROPPED).values_list("kind", "status").annotate(Count("id")).order_by()


@prepared
def _feature_counts() -> QuerySet[Feature, tuple[str, int]]:
    return Feature.objects.values_list("state").annotate(Count("id")).order_by()


@prepared
def _answer_count() -> QuerySet[Answer, int]:
    return Answer.objects.order_by().values_list(Func("id", function="COUNT", output_field=IntegerField()), flat=True)


@prepared
def _newest_release() -> QuerySet[Release]:
    return Release.objects.defer("checks").order_by("-number")[:1]


class Progress:
    def __init__(self, project: Project, viewer: Person | None = None) -> None:
        """With no viewer, it speaks to the owner."""
        self.project = project
        self.part = Membership.Role.OWNER if viewer is None else part_in(viewer, project)
        self.for_owner = self.part == Membership.Role.OWNER
        with in_projects(project.id):
            # First, so that a verdict which lands between these reads cannot leave a page idle and no longer looking.
            self.checking = bool(_at_the_gate())
            counts, self.features = _cell_counts(), Counter(dict(_feature_counts()))
            statuses = {status for _kind, status, _count in counts}
            self.plan = None if project.is_library else Cell.objects.filter(kind=Kind.PLAN).first()
            self.stuck = (
                list(Cell.objects.filter(status=Status.STUCK)[:_MOST_SHOWN]) if Status.STUCK in statuses else []
            )
            self.approved = self.plan is None or is_approved(self.plan, working_files())
            self.disputes = pending_disputes() if Status.DISPUTED in statuses else []
            (self.pastes,) = _answer_count()
            self.live: Release | None = None
            self.preview: Release | None = None
            # A library has no Hive, so nothing of it is live or previewed.
            self.published = published_release() if project.is_library else None
            if project.is_library:
                self.interrupted, self.history = bool(self.features[Feature.State.INTERRUPTED]), History()
                self.newest = next(iter(_newest_release()), None)
            else:
                self.interrupted, self.history = interrupted_inspection() is not None, history()
                hives = Hive.objects.select_related("release").defer("release__checks")
                releases = {hive.kind: hive.release for hive in hives}
                self.live, self.preview = releases.get(Hive.Kind.LIVE), releases.get(Hive.Kind.PREVIEW)
                self.newest = self.preview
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

    @cached_property
    def has_upgrades(self) -> bool:
        with in_projects(self.project.id):
            return open_offers().exists()

    @cached_property
    def _due(self) -> Evolution | None:
        with in_projects(self.project.id):
            if self.project.is_replay or not (self.cells and self.cells == self.done and (due := first_due())):
                return None
            is_unchanged = self.published or (self.live and self.live.content_hash == digest(working_files()))
            return due if is_unchanged else None

    @property
    def is_at_rest(self) -> bool:
        return self.situation in ("live", "upgrade", "improvable", "published") and self.cells == self.done

    @property
    def due(self) -> Evolution | None:
        """The better version that could be asked for now."""
        return self._due if self.is_at_rest else None

    @cached_property
    def offered_skills(self) -> list[SkillVersion]:
        with in_projects(self.project.id):
            return list(SkillVersion.objects.filter(state=SkillVersion.State.OFFERED))

    @property
    def unpublished(self) -> Release | None:
        # An app may be published while its later features are still being split.
        is_built = (self.cells - self.done).keys() <= {
            *TRIALS.values(),
            *(() if self.project.is_library else [Kind.SPLIT]),
        }
        is_whole = not (self.project.is_library and self.features[Feature.State.PROPOSED])
        finished = self.approved and not self.checking and not self.interrupted and is_built and is_whole
        current = self.live or self.published
        newer = self.newest and (current is None or self.newest.number > current.number)
        undone = any(switch.after == self.newest for switch in self.history.ahead)
        return self.newest if finished and newer and not undone else None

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
        if self.project.repository:
            return self._in_a_repository()
        # In a tree of features, the work goes on around whatever waits for the owner or the gate.
        is_busy = bool(self.features and self.open.total()) and not self.project.is_paused
        is_planned = bool(self.plan and self.plan.status == Status.DONE and not self.approved)
        is_proposed = self.features[Feature.State.PROPOSED]
        waits = self.stuck or self.disputes or is_proposed or self.interrupted
        if self.features and waits and not (is_planned or self.unpublished):
            if is_busy or self.checking:
                return "meanwhile"
            if is_proposed and not self.stuck:
                return "split"
        if self.checking and not (is_busy and self.project.is_library):
            return "checking"
        if self.stuck:
            return "stuck"
        if self.disputes:
            return "dispute"
        if is_planned:
            return "approve"
        if self.project.is_paused:
            return "paused"
        if self.features and self.unpublished:
            return "releasable" if self.project.is_library else "publish"
        if self.open.total():
            return "card"
        if self.interrupted:
            return "interrupted"
        if self.offered_skills:
            return "skill"
        if self.unpublished:
            return "publish"
        if self.published:
            return "published"
        if self.live and self.faults:
            return "faulty"
        if self.live and self.history.ahead:
            return "earlier"
        if self.live:
            return "upgrade" if self.has_upgrades else "improvable" if self._due else "live"
        return "idle"

    def _in_a_repository(self) -> str:
        """Its cells go their own ways, so the work goes on around whichever waits for the owner or the gate."""
        State = RepositoryCell.State
        with in_projects(self.project.id):
            states = set(RepositoryCell.objects.order_by().values_list("state", flat=True).distinct())
        is_busy = self.open.total() and not self.project.is_paused
        if self.stuck or states & {State.PROPOSED, State.UNCHECKED}:
            return "meanwhile" if is_busy or self.checking else "stuck" if self.stuck else "pinned"
        if is_busy or self.checking:
            return "card" if is_busy else "checking"
        return "paused" if self.project.is_paused else "verified" if State.VERIFIED in states else "unpinned"

    @property
    def stages(self) -> list[Milestone]:
        if self.project.repository:
            return repository_milestones(self.cells, self.done)
        if self.project.is_library:
            return library_milestones(self.cells, self.done, self.features, self.next.code)
        # A Skill's trial leaves a live app as finished as it was.
        is_aside = self.live and self.live == self.newest and self.next.code in ("card", "skill")
        code = "live" if is_aside else self.next.code
        return milestones(self.cells, self.done, code, fits_together=Kind.REVIEW in self.cells)
