"""Reads traces back as runs. The project must be in scope."""

from dataclasses import dataclass

from django.db.models import TextField
from django.db.models.functions import Cast

from apps.formats.app import App
from apps.formats.files import Json
from apps.hives.models import Hive, Trace
from apps.hives.programs import compiled
from apps.runtime.traces import replays_the_same

_RECENT_COMMITS = 300
_MOST_SEGMENTS = 200


@dataclass(frozen=True)
class RunHistory:
    hive: Hive
    segments: list[Json]
    """Oldest first. The earliest may have expired."""

    @property
    def last(self) -> Json:
        return self.segments[-1]

    @property
    def app(self) -> App:
        return compiled(self.hive.project_id, self.last.get("release") or self.hive.release_id).app

    @property
    def can_replay(self) -> bool:
        return all("replay" in segment for segment in self.segments)

    def replays_the_same(self) -> bool:
        """Each segment runs again on its own release, is told what the store told it then, and changes nothing."""
        programs = {each["release"]: compiled(self.hive.project_id, each["release"]).program for each in self.segments}
        return all(replays_the_same(programs[segment["release"]], segment) for segment in self.segments)


def recent_runs(hive: Hive) -> list[RunHistory]:
    """The latest first. Honey that started no run is here too, with no id."""
    commits = Trace.objects.filter(hive=hive).order_by("-id").values_list("segments", flat=True)[:_RECENT_COMMITS]
    runs: dict[object, list[Json]] = {}
    for segment in (segment for segments in commits for segment in reversed(segments)):
        runs.setdefault(segment["run"] or object(), []).insert(0, segment)
    return [RunHistory(hive, segments) for segments in runs.values()]


def run_history(hive: Hive, run: str) -> RunHistory | None:
    """A child that was set off on its own begins inside its parent's run, and so has only its later segments here."""
    commits = (
        Trace.objects.filter(hive=hive).alias(text=Cast("segments", TextField())).filter(text__contains=f'"{run}"')
    )
    latest = commits.order_by("-id").values_list("segments", flat=True)[:_MOST_SEGMENTS]
    segments = [segment for each in reversed(list(latest)) for segment in each if segment["run"] == run]
    return RunHistory(hive, segments[-_MOST_SEGMENTS:]) if segments else None
