"""What happens, as pages of a feed or as a stream of server-sent events."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from apps.api.endpoints import PublicEndpoint, ReadersEndpoint, Shape, operation
from apps.api.following import ProjectFollower, SiteFollower
from apps.api.media import LARGEST
from apps.api.shapes import Event
from apps.api.streaming import event_stream
from apps.dashboard import feed
from apps.formats.files import Json
from apps.projects.access import part_in

_A_PAGE = 50


def _place(about: str) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=LARGEST, required=False, help_text=about)


class Events(Shape):
    next = s.CharField(allow_null=True, help_text="The address of the next page.")
    results = Event(many=True)


class Message(Shape):
    """One message of a stream."""

    event = s.ChoiceField(["event", "changed", "end"])
    id = s.CharField(required=False)
    data = s.CharField(  # type: ignore[assignment]
        help_text="JSON: an Event, or the `slug` of what changed, or the `code` and `message` of the end."
    )


class Earlier(Shape):
    before = _place("An event's id: its `number` in a project, and its `position` on the site.")


class Later(Shape):
    after = _place("The id of the last event that you have. Left out, the stream begins now.")


_stream = partial(
    operation,
    query=Later,
    parameters=[OpenApiParameter("Last-Event-ID", int, "header", description="As `after`, which it overrides.")],
    also={(200, "text/event-stream"): Message},
)


def _page(request: Request, fetch: Callable[..., list[feed.Event]], before: int | None, order: str) -> Json:
    events = fetch(before=before, most=_A_PAGE + 1)
    if len(events) <= _A_PAGE:
        return {"next": None, "results": events}
    following = replace_query_param(request.build_absolute_uri(), "before", getattr(events[-2], order))
    return {"next": following, "results": events[:-1]}


def resumed(request: Request, after: int | None) -> Any:
    if not (header := request.headers.get("Last-Event-ID")):
        return after
    try:
        return _place("").run_validation(header)
    except s.ValidationError as error:
        raise s.ValidationError({"Last-Event-ID": error.detail}) from None


class ProjectFeed(ReadersEndpoint):
    @operation(query=Earlier, gives=Events)
    def get(self, before: int | None = None) -> Json:
        """List what has happened in a project, the latest first."""
        fetch = partial(feed.project_feed, self.project, part_in(self.request.user, self.project))
        return _page(self.request, fetch, before, "number")


class ProjectStream(ReadersEndpoint):
    @_stream()
    def get(self, after: int | None = None) -> HttpResponseBase:
        """Follow a project.

        Each message named `event` holds an Event, and has its `number` as its id. `changed` says that the project may
        look different, as when a card is taken. `end` comes last, once you may no longer follow it.
        """
        return event_stream(ProjectFollower(self.request, self.project, resumed(self.request, after)))


class SiteFeed(PublicEndpoint):
    @operation(query=Earlier, gives=Events)
    def get(self, before: int | None = None) -> Json:
        """List what has happened in public projects, the latest first."""
        return _page(self.request, feed.site_feed, before, "position")


class SiteStream(PublicEndpoint):
    @_stream()
    def get(self, after: int | None = None) -> HttpResponseBase:
        """Follow every public project.

        Each message named `event` holds an Event, and has its `position` as its id.
        """
        return event_stream(SiteFollower(self.request, resumed(self.request, after)))


urls = [
    path("projects/<slug:slug>/feed/", ProjectFeed.as_view(), name="api_project_feed"),
    path("projects/<slug:slug>/events/", ProjectStream.as_view(), name="api_project_events"),
    path("feed/", SiteFeed.as_view(), name="api_feed"),
    path("events/", SiteStream.as_view(), name="api_events"),
]
