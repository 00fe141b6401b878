"""What the app has been doing. A run is one action, from its start to its end."""

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.api.shapes import sentences
from apps.beekeeping.timeline import headline, timeline
from apps.formats.files import Json
from apps.hives import incidents
from apps.hives.history import RunHistory, recent_runs, run_history
from apps.hives.models import Hive
from apps.projects.changes import Refused
from apps.swarm.repairs import fault_sentence, open_faults


class Run(Shape):
    id = s.CharField(allow_null=True, help_text="An action that was refused before it began has none.")
    action = s.CharField()
    at = s.DateTimeField()
    status = s.CharField(help_text="Such as `done`, `waiting`, `refused` or `failed`.")
    reason = s.CharField(help_text="Why it did not finish.")


class RunStep(Shape):
    text = s.CharField()
    state = s.ChoiceField(["done", "waiting", "failed", "child"])
    depth = s.IntegerField()
    notes = sentences()


class Stretch(Shape):
    """What a run did between two waits."""

    at = s.DateTimeField()
    cause = s.CharField()
    steps = RunStep(source="lines", many=True)
    is_undone = s.BooleanField(source="undone")
    fault = s.CharField()


class WholeRun(Run):
    can_replay = s.BooleanField()
    timeline = Stretch(many=True)


class Replay(Shape):
    is_the_same = s.BooleanField(help_text="Whether every step gave the same result.")


class Trouble(Shape):
    faults = sentences("What went wrong in the live app. The acts `repair_faults` and `dismiss_faults` answer them.")
    incidents = sentences("Limits that it has reached lately, and work that was set aside.")


class WhichHive(Shape):
    of = s.ChoiceField(Hive.Kind.choices, default=Hive.Kind.LIVE.value)


class WhichRuns(WhichHive):
    trouble = s.BooleanField(default=False, help_text="Only those that did not finish.")


class Runs(OwnersEndpoint):
    @operation(query=WhichRuns, lists=Run)
    def get(self, of: str, trouble: bool) -> list[Json]:
        """List the recent runs, the latest first."""
        runs = [run for hive in Hive.objects.filter(kind=of) for run in recent_runs(hive)]
        return [headline(run) for run in self.page([run for run in runs if "code" in run.last or not trouble])]


def _run(of: str, run: str) -> RunHistory:
    if found := run_history(get_object_or_404(Hive.objects, kind=of), run):
        return found
    raise Http404


class OneRun(OwnersEndpoint):
    @operation(query=WhichHive, gives=WholeRun)
    def get(self, of: str, run: str) -> Json:
        """Read a run, step by step."""
        found = _run(of, run)
        return headline(found) | {"can_replay": found.can_replay, "timeline": timeline(found)}


class Replays(OwnersEndpoint):
    @operation(query=WhichHive, gives=Replay)
    def post(self, of: str, run: str) -> Json:
        """Run it again from its record, which changes nothing."""
        if not (found := _run(of, run)).can_replay:
            raise Refused(_("This run was not recorded in enough detail to run it again. Choose another."))
        return {"is_the_same": found.replays_the_same()}


class Troubles(OwnersEndpoint):
    @operation(gives=Trouble)
    def get(self) -> Json:
        """See what has gone wrong lately."""
        return {"faults": [fault_sentence(each) for each in open_faults()], "incidents": incidents.recent(self.project)}


urls = [
    path("projects/<slug:slug>/runs/", Runs.as_view(), name="api_runs"),
    path("projects/<slug:slug>/runs/<slug:run>/", OneRun.as_view(), name="api_run"),
    path("projects/<slug:slug>/runs/<slug:run>/replay/", Replays.as_view(), name="api_replay"),
    path("projects/<slug:slug>/trouble/", Troubles.as_view(), name="api_trouble"),
]
