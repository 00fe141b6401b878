"""Opens a cell for a better version of a failing, slow or low-scoring part, in the project that wrote it.

Any visitor can make a part fail or run slowly, and a cell spends its owner's budget, so by default the owner is asked.
While it is under way, each Bee must agree with the code that is published, and every golden case is binding. The card
gives a reason from a fixed list, and nothing that any app was sent. The owner publishes the result, or stops it.
"""

from contextlib import suppress

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.lifecycle import move, rebase, reopen
from apps.cells.models import TRIALS, Cell, Part
from apps.cells.parts import files_at
from apps.cells.shelving import count_as_done
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.hives.models import Hive, Release
from apps.hives.releases import start_hive
from apps.projects.changes import Gone, Refused, changing, record, touch
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.review.approvals import already_moved_on
from apps.review.models import Golden
from apps.scores.describing import can_stop
from apps.scores.evolutions import under_way
from apps.scores.models import Evolution
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress

Kind, Status = Cell.Kind, Cell.Status
Reason, State = Evolution.Reason, Evolution.State

_WHY: dict[str, str] = {
    Reason.FAILING: "In a live app it crashed, or ran past a limit. Work out what valid input could do that.",
    Reason.SLOW: "One live run of it took over 10 million instructions. Find the work that grows with its input.",
    Reason.LOW: "The apps that took it have fared badly with it. Make it simpler, sturdier and cheaper to run.",
}
_RULES = (
    "People's data is private and is not shown. Wherever the present version works, yours must give the same results: "
    "Waggle runs both, and replays what the owner approved."
)


def _note(evolution: Evolution) -> str:
    return f"Write a better version of {evolution.part}. {_WHY[evolution.reason]} {_RULES}"


def _hold_to_published(project: Project, evolution: Evolution, bee: str) -> None:
    """A repair may touch any of an app's Bees, so all are held."""
    cells = Cell.objects.filter(kind=Kind.BEE, status=Status.DONE)
    for cell in cells.filter(subject=bee) if project.is_library else cells:
        for code in files_at([f"bees/{cell.subject}/bee.js"]).values():
            cell.rival = {"code": code, "is_slow": cell.subject == bee and evolution.reason == Reason.SLOW}
            cell.save(update_fields=["rival"])
    evolution.bound = list(Golden.objects.filter(binding=False).values_list("id", flat=True))
    Golden.objects.update(binding=True)


def _begin(project: Project, evolution: Evolution, release: Release) -> None:
    _hold_to_published(project, evolution, name := evolution.part)
    if evolution.is_of_a_bee:
        cell = Cell.objects.get(kind=Kind.BEE, subject=name)
    else:
        cell = Cell.objects.filter(kind=Kind.REPAIR).first() or Cell(project=project, kind=Kind.REPAIR)
        rebase(cell, release.content_hash)
    reopen(cell, _note(evolution))
    evolution.state, evolution.begun, evolution.release = State.OPEN, timezone.now(), release
    evolution.save()
    record(project, "evolution.opened", part=name, cause=evolution.reason)
    advance(project)


def _end(evolution: Evolution) -> None:
    note = _note(evolution)
    for cell in Cell.objects.filter(rival__isnull=False):
        cell.rival, cell.notes = None, [each for each in cell.notes if each != note]
        cell.save(update_fields=["rival", "notes"])
    Golden.objects.filter(id__in=evolution.bound).update(binding=False)
    evolution.state = State.OVER
    evolution.save(update_fields=["state"])
    touch(evolution.project_id)


def _due(project: Project, part: str) -> tuple[Evolution, Release]:
    progress = Progress(project)
    evolution, release = progress.due, progress.live or progress.published
    if not (evolution and release and evolution.part == part):
        raise already_moved_on()
    return evolution, release


def begin_evolution(*, project: Project, by: User, part: str, reason: str = "") -> None:
    with changing(project):
        evolution, release = _due(project, part)
        decide(project, Decision.Kind.REPAIR_WANTED, release.content_hash, by=by, reason=with_detail(reason, part))
        # The last one may be published and not yet swept away, and its rivals would outlive it.
        for earlier in Evolution.objects.filter(state=State.OPEN):
            _end(earlier)
        _begin(project, evolution, release)


def decline_evolution(*, project: Project, by: User, part: str, reason: str = "") -> None:
    with changing(project):
        evolution, _release = _due(project, part)
        decide(project, Decision.Kind.EVOLUTION_STOPPED, evolution.artifact.path[:120], by=by, reason=reason)
        Evolution.objects.filter(id=evolution.id).update(state=State.OVER)


def evolve(project: Project) -> None:
    """One part at a time, and only in a project where nothing else is going on."""
    with changing(project):
        project.refresh_from_db()
        progress = Progress(project)
        for evolution in Evolution.objects.filter(state=State.OPEN):
            if not progress.is_at_rest and under_way():
                return
            _end(evolution)
            advance(project)
        if settings.EVOLVES_UNASKED and progress.due and (release := progress.live or progress.published):
            _begin(project, progress.due, release)


def evolve_all() -> None:
    states = [State.OPEN, State.WANTED] if settings.EVOLVES_UNASKED else [State.OPEN]
    with across_projects():
        due = Evolution.objects.filter(state__in=states).values("project")
    for project in Project.objects.filter(id__in=due):
        with suppress(Gone):
            evolve(project)


def _restore(project: Project, release: Release) -> None:
    """A library also keeps files that are in no release."""
    published, held = (
        dict(release.artifacts.values_list("path", "id")),
        dict(Part.objects.values_list("path", "artifact")),
    )
    changed = [path for path, artifact in published.items() if held.get(path) != artifact]
    Part.objects.filter(path__in=[*changed, *(() if project.is_library else held.keys() - published.keys())]).delete()
    Part.objects.bulk_create(Part(project=project, path=path, artifact_id=published[path]) for path in changed)
    if Hive.objects.filter(kind=Hive.Kind.PREVIEW).exclude(release=release).exists():
        start_hive(release, Hive.Kind.PREVIEW)


def stop_evolution(*, project: Project, by: User, reason: str = "") -> None:
    """Goes back to what is published. This version of the part is not asked about again."""
    with changing(project):
        if (evolution := under_way()) is None or evolution.release is None or not can_stop(project, evolution):
            raise already_moved_on()
        if Progress(project).checking:
            raise Refused(_("Waggle is checking the new version. Try again in a few seconds."))
        decide(project, Decision.Kind.EVOLUTION_STOPPED, evolution.artifact.path[:120], by=by, reason=reason)
        _end(evolution)
        _restore(project, evolution.release)
        unfinished = Cell.objects.exclude(status__in=[Status.DONE, Status.DROPPED])
        for cell in unfinished.exclude(kind__in=[*TRIALS.values(), Kind.SPLIT]):
            if cell.kind in (Kind.REPAIR, Kind.RULING):
                cell.notes = []
                move(cell, Status.DROPPED)
            else:
                count_as_done(cell)
        advance(project)
