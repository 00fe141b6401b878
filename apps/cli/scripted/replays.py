"""The libraries that the scripts work in, and the owner's part in them: to open, approve, publish and delete."""

import re
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import count

from django.utils import timezone

from apps.accounts.owner import site_owner
from apps.cells.leases import free_at
from apps.cells.models import Answer, Cell
from apps.cli.opening import open_library
from apps.cli.prepared import NAMES
from apps.cli.prepared.recordings import Recording
from apps.goals.models import Feature
from apps.goals.publishing import publish_library
from apps.goals.splits import approve_split, split_hash
from apps.guards.models import Seat
from apps.projects.access import listed, owned_by
from apps.projects.changes import changing, delete_project
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress

KEPT = 4
"""Older libraries are deleted."""
KEPT_FOR_VISITORS = 1
"""Of the newest library's free cells."""

_SLUG = re.compile(r"replay-([0-9]{1,9})")
_QUIET = timedelta(minutes=1)
_REASON = "The demo's script did this in the owner's name."
_NOTICE = "This copy is a demo, and will be deleted."

_recording = cache(Recording)


class Replay:
    def __init__(self, project: Project, number: int) -> None:
        self.project, self.number = project, number
        self._recording = _recording(_name_of(number))

    def answer_for(self, cell: Cell) -> str | None:
        """The first that the gate has not refused. A visitor's design or tests may leave none that fits."""
        with in_projects(self.project.id):
            refused = Answer.objects.filter(status=Answer.Status.REJECTED)
            return next(
                (text for text in self._recording.tries(cell.label) if not refused.filter(text=text).exists()), None
            )

    def cells_for(self, person: int | None = None, *, spare: int = 0) -> list[Cell]:
        """Those that they hold, or else the free ones of each role in which no draw could leave them at a loss."""
        with in_projects(self.project.id):
            cells = Cell.objects.only("kind", "subject")
            if person and (
                held := list(cells.filter(status=Cell.Status.OPEN, worker=person, held_until__isnull=False))
            ):
                return held
            free = list(cells.filter(free_at(timezone.now())))
        unknown = {cell.role for cell in free if not self.answer_for(cell)}
        return [cell for cell in free if cell.role not in unknown] if len(free) > spare else []

    def decide(self) -> None:
        """Only the recorded split is approved. A visitor's waits for the real owner."""
        project = self.project
        with in_projects(project.id):
            proposed = list(Feature.objects.filter(state=Feature.State.PROPOSED))
            is_built = not Cell.objects.exclude(status__in=[Cell.Status.DONE, Cell.Status.DROPPED]).exists()
            accepted = Answer.objects.filter(status=Answer.Status.ACCEPTED)
            recorded = [
                each for each in proposed if accepted.filter(text__in=self._recording.tries(f"split {each.path}"))
            ]
        for feature in recorded:
            with changing(project):
                seen = {"path": feature.path, "seen_hash": split_hash(feature)}
                approve_split(project=project, by=site_owner(), reason=_REASON, **seen)
                advance(project)
        if is_built and not project.published and (release := Progress(project).unpublished):
            publish_library(release=release, by=site_owner(), approved_hash=release.content_hash, reason=_REASON)

    def is_under_way(self) -> bool:
        return not self.project.published and self.project.changed > timezone.now() - _QUIET

    def is_in_hand(self) -> bool:
        with in_projects(self.project.id):
            seats = Seat.objects.filter(state__in=[Seat.State.HELD, Seat.State.SEALED])
            return seats.exists() or Cell.objects.filter(held_until__gt=timezone.now()).exists()


def _name_of(number: int) -> str:
    return NAMES[(number - 1) % len(NAMES)]


def replays() -> list[Replay]:
    """The oldest first. One that the owner has made private, or handed on, is no longer the demo's."""
    found = listed().filter(is_replay=True, is_library=True, id__in=owned_by(site_owner()).values("id"))
    numbered = [Replay(project, int(slug[1])) for project in found if (slug := _SLUG.fullmatch(project.slug))]
    return sorted(numbered, key=lambda replay: replay.number)


def _open_after(last: int) -> Replay:
    number = next(each for each in count(last + 1) if not Project.objects.filter(slug=f"replay-{each}").exists())
    library = _recording(_name_of(number)).library()
    library = replace(
        library, name=f"{library.name} (replay\N{NO-BREAK SPACE}{number})", goal=f"{library.goal} {_NOTICE}"
    )
    return Replay(open_library(library, f"replay-{number}", is_replay=True)[0], number)


def _is_time_for_another(newest: Replay, *earlier: Replay) -> bool:
    return not newest.cells_for(spare=KEPT_FOR_VISITORS) and not (earlier and earlier[0].is_under_way())


def tend() -> list[Replay]:
    """The newest library's last free card is left for a visitor, until the next has opened."""
    found = replays()
    for replay in found:
        replay.decide()
    if not found or _is_time_for_another(*found[::-1]):
        found.append(_open_after(found[-1].number if found else 0))
    old = [replay for replay in found[:-KEPT] if not replay.is_in_hand()]
    for replay in old:
        delete_project(project=replay.project, by=site_owner())
    return [replay for replay in found if replay not in old]
