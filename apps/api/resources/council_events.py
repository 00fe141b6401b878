"""A council or a team as a stream of AG-UI events."""

import json

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers as s
from rest_framework.request import Request

from apps.api.endpoints import ReadersEndpoint, Shape, operation
from apps.api.following import BATCH, Follower
from apps.api.media import LARGEST
from apps.api.resources.events import resumed
from apps.api.streaming import event_stream
from apps.councils.access import runs_for
from apps.councils.drivers import driver_of
from apps.councils.models import Line, Run
from apps.deliberation.agui import Event, Projection
from apps.projects.access import visible_to
from apps.projects.announcements import project_group
from apps.projects.scope import in_projects

_AN_ENTRY = 10
"""An event's id is its entry's place times this, plus its own place among the entry's few events."""


class RunFollower(Follower):
    pause = 0.1

    def __init__(self, request: Request, run: Run, after: int) -> None:
        super().__init__(request, after)
        self.group, self._run = project_group(run.project_id), run
        self._read = max(after // _AN_ENTRY - 1, 0)
        self._projection = self._projected(self._read or 1)

    def _projected(self, upto: int) -> Projection:
        journal = [line.entry for line in Line.objects.filter(run=self._run, seq__lte=upto)]
        return Projection(driver_of(self._run).resume(journal), f"council-{self._run.id}")

    def _news(self) -> str:
        project = visible_to(self._person).filter(id=self._run.project_id).first()
        if project is None or not runs_for(self._person, project).filter(id=self._run.id).exists():
            return self._end("gone", _("You can no longer follow this council."))
        with in_projects(project.id):
            lines = list(Line.objects.filter(run=self._run, seq__gt=self._read)[:BATCH])
        messages = []
        for line in lines:
            self._read, when = line.seq, {"timestamp": int(line.at.timestamp() * 1000)}
            events = self._projection.take(line.entry) if line.seq > 1 else self._projection.opening()
            numbered = enumerate(events, line.seq * _AN_ENTRY)
            messages += [f"id: {number}\n{_data(event | when)}" for number, event in numbered if number > self.after]
            if events[-1]["type"] == "RUN_FINISHED":
                self.has_ended = True
                break
        self.has_more = len(lines) == BATCH
        return "".join(messages)

    def _end(self, code: str, message: str) -> str:
        self.has_ended = True
        return _data({"type": "RUN_ERROR", "code": code, "message": message})


def _data(event: Event) -> str:
    return f"data: {json.dumps(event)}\n\n"


class AgUiMessage(Shape):
    id = s.CharField(required=False)
    data = s.CharField(help_text="JSON: one event of AG-UI 1.0.")  # type: ignore[assignment]


class AgUiPlace(Shape):
    after = s.IntegerField(
        min_value=0, max_value=LARGEST, default=0, help_text="The id of the last event that you have."
    )


_stream = operation(
    query=AgUiPlace,
    parameters=[OpenApiParameter("Last-Event-ID", int, "header", description="As `after`, which it overrides.")],
    also={(200, "text/event-stream"): AgUiMessage, 204: None},
)


class RunStream(ReadersEndpoint):
    who = "Whoever may read the council."

    @_stream
    def get(self, council: int, after: int) -> HttpResponseBase:
        """Follow a council or a team from its start, in AG-UI.

        The stream ends with the run. A 204 means that you have had its last event.
        """
        return self._follow(council, after)

    @_stream
    def post(self, council: int, after: int) -> HttpResponseBase:
        """Follow a council or a team, with a client of AG-UI that posts. The body is ignored, and nothing changes."""
        return self._follow(council, after)

    def _follow(self, council: int, after: int) -> HttpResponseBase:
        run = get_object_or_404(runs_for(self.request.user, self.project), id=council)
        after = resumed(self.request, after)
        if after // _AN_ENTRY > run.length:
            raise s.ValidationError({"after": [_("This council has no such event. Begin again with no id.")]})
        # A browser reconnects to a stream that has ended, until it is answered with a 204.
        if run.ended and after // _AN_ENTRY == run.length and not RunFollower(self.request, run, after).look():
            return HttpResponse(status=204)
        return event_stream(RunFollower(self.request, run, after))


urls = [path("projects/<slug:slug>/councils/<id:council>/events/", RunStream.as_view(), name="api_council_events")]
