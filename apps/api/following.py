"""What a stream has yet to send. Every look asks afresh who the reader is, and whether they may still hear it."""

import json
import time
from collections import deque
from datetime import datetime

from django.db.models import Max
from django.utils import translation
from django.utils.translation import gettext as _
from rest_framework.request import Request

from apps.accounts.sessions import live_sessions
from apps.accounts.tokens import person_for
from apps.api.shapes import Event
from apps.dashboard import feed
from apps.formats.files import Json
from apps.hives.storage import snapshot
from apps.projects.access import Person, part_in, visible_to
from apps.projects.announcements import SITE_GROUP, project_group
from apps.projects.models import Project
from apps.registry.models import Entry

BATCH = 200
# On PostgreSQL an entry can commit after one of another project with a later position.
LATE_SECONDS = 10


def _message(name: str, data: Json, identity: int | None = None) -> str:
    return f"event: {name}\n" + ("" if identity is None else f"id: {identity}\n") + f"data: {json.dumps(data)}\n\n"


class Follower:
    group: str
    """Whose announcements mean that there may be news."""
    pause: float
    """The least time between two looks, so that a burst of changes costs one."""

    def __init__(self, request: Request, after: int) -> None:
        self._person: Person = request.user
        self._token, self._session = request.auth, request.session.session_key or ""
        self._language = translation.get_language()
        self.after = after
        self.has_more = self.has_ended = False

    def opening(self) -> str:
        """With an id from the start, a reader who is cut off before the first event still misses nothing."""
        return f"retry: 3000\nid: {self.after}\n\n"

    def look(self) -> str:
        with translation.override(self._language):
            if not self._is_signed_in_still():
                return self._end("signed_out", _("Your token or session has ended. Sign in again."))
            with snapshot():
                return self._news()

    def _is_signed_in_still(self) -> bool:
        if not self._person.is_authenticated:
            return True
        return bool(person_for(str(self._token)) if self._token else live_sessions([self._session]))

    def _news(self) -> str:
        raise NotImplementedError

    def _end(self, code: str, message: str) -> str:
        self.has_ended = True
        return _message("end", {"code": code, "message": message})


class ProjectFollower(Follower):
    pause = 0.1

    def __init__(self, request: Request, project: Project, after: int | None) -> None:
        latest = Entry.objects.filter(chain=project.id).aggregate(number=Max("number", default=0))["number"]
        super().__init__(request, latest if after is None else min(after, latest))
        self.group, self._id = project_group(project.id), project.id
        self._part = part_in(request.user, project)
        self._changed: datetime = project.changed

    def _news(self) -> str:
        project = visible_to(self._person).filter(id=self._id).first()
        part = part_in(self._person, project) if project else ""
        if project is None or (self._part and not part):
            return self._end("gone", _("You can no longer follow this project."))
        events = feed.project_feed(project, part, after=self.after, most=BATCH)
        messages = [_message("event", Event(each).data, each.number) for each in events]
        if project.changed != self._changed:
            messages.append(_message("changed", {"slug": project.slug}))
        self.after, self.has_more = events[-1].number if events else self.after, len(events) == BATCH
        self._part, self._changed = part, project.changed
        return "".join(messages)


def _latest_position() -> int:
    return int(Entry.objects.aggregate(position=Max("id", default=0))["position"])


class SiteFollower(Follower):
    """It reads the last few seconds again at each look, and so hears of an entry that commits late."""

    group, pause = SITE_GROUP, 0.5

    def __init__(self, request: Request, after: int | None) -> None:
        latest = _latest_position()
        super().__init__(request, latest if after is None else min(after, latest))
        self._sent: set[int] = set()
        self._reached: deque[tuple[float, int]] = deque()
        self._resume = 0

    def _news(self) -> str:
        events = feed.site_feed(after=max(self.after, self._resume), most=BATCH)
        news = [each for each in events if each.position not in self._sent]
        self.has_more = len(events) == BATCH
        self._resume = events[-1].position if self.has_more else 0
        self._reached.append((time.monotonic(), self._resume or _latest_position()))
        while self._reached and self._reached[0][0] <= time.monotonic() - LATE_SECONDS:
            self.after = max(self.after, self._reached.popleft()[1])
        self._sent = {each for each in (*self._sent, *(each.position for each in news)) if each > self.after}
        return "".join(_message("event", Event(each).data, each.position) for each in news)
