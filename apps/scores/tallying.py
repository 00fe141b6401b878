"""Reads live apps' traces into Days, long after the clicks that left them. It keeps no payload and no message."""

import logging
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from django.db import Error
from django.db.models import Exists, OuterRef
from django.utils import timezone

from apps.beehub.models import Artifact
from apps.catalogue.contents import main_path
from apps.formats.files import Json
from apps.hives.faults import faults_in
from apps.hives.models import Hive, Release, Trace
from apps.hives.programs import compiled
from apps.projects.changes import Gone, changing
from apps.projects.scope import across_projects, in_projects
from apps.scores.models import Bookmark, Day

logger = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=30)

_PAGE, _MOST_PAGES = 200, 500
_OF_A_BEE = ("crashed", "limit")

_Worst = dict[tuple[int, str, date], tuple[bool, int]]


def _runs_in(trace: Json, dances: Json) -> Iterator[tuple[str, bool, int]]:
    """The path, whether it failed, and the cost, of each part that ran. A Dance does not answer for its Bees."""
    for bee, cost in trace["bees"].items():
        yield main_path("bee", bee), False, cost
    yield main_path("dance", trace["dance"]), False, trace["cost"]
    blamed = set()
    for entry in (each for each in trace["steps"] if "detail" in each and each["code"] in _OF_A_BEE):
        if bee := dances[entry["dance"]]["steps"][entry["step"]].get("bee"):
            blamed.add((entry["dance"], entry["step"]))
            yield main_path("bee", bee["name"]), True, 0
    for fault in (each for each in faults_in(trace) if (each["dance"], each["step"]) not in blamed):
        yield main_path("dance", fault["dance"]), True, 0


def _read(hive: Hive, after: int) -> tuple[_Worst, int, bool]:
    """The worst of each release, path and day; the last trace read; and whether that was the last of all."""
    worst: _Worst = {}
    for _page in range(_MOST_PAGES):
        rows = list(Trace.objects.filter(hive=hive, id__gt=after).order_by("id").values_list("id", "segments")[:_PAGE])
        for trace in (each for _id, segments in rows for each in segments if "bees" in each):
            day, release = datetime.fromtimestamp(trace["at"] / 1000, UTC).date(), trace["release"]
            for path, has_failed, cost in _runs_in(trace, compiled(hive.project_id, release).program.dances):
                before = worst.get((release, path, day), (False, 0))
                worst[release, path, day] = before[0] or has_failed, max(before[1], cost)
        after = rows[-1][0] if rows else after
        if len(rows) < _PAGE:
            return worst, after, True
    return worst, after, False


def tally(hive: Hive) -> None:
    """Reading a trace twice changes nothing, so two workers may do it at once."""
    with in_projects(hive.project_id):
        after = Bookmark.objects.filter(hive=hive).values_list("trace", flat=True).first() or 0
        worst, last, is_read = _read(hive, after)
    with changing(hive.project):
        for (release, path, day), (has_failed, cost) in worst.items():
            held = Release.artifacts.through.objects.filter(release=release).values("artifact")
            for artifact in Artifact.objects.filter(id__in=held, path=path).only("id"):
                row, _is_new = Day.objects.get_or_create(project=hive.project, artifact=artifact, date=day)
                if (now := (row.has_failed or has_failed, max(row.cost, cost))) != (row.has_failed, row.cost):
                    row.has_failed, row.cost = now
                    row.save()
        place = {"trace": last} | ({"version": hive.version} if is_read else {})
        if Hive.objects.filter(id=hive.id).exists():
            Bookmark.objects.update_or_create(place, project=hive.project, hive=hive)


def tally_all() -> None:
    with across_projects():
        Day.objects.filter(date__lt=timezone.now().date() - KEPT_FOR).delete()
        is_read = Exists(Bookmark.objects.filter(hive=OuterRef("id"), version=OuterRef("version")))
        busy = list(Hive.objects.filter(~is_read, kind=Hive.Kind.LIVE).select_related("project"))
    for hive in busy:
        try:
            tally(hive)
        except (Gone, Release.DoesNotExist):
            continue
        except Error:
            raise
        except Exception:
            # It would fail at every turn, and keep the whole site's scores from being worked out.
            logger.exception("The traces of Hive %s could not be read", hive.id)
