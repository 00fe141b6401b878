"""One person's browser tab, without a browser: the same kernel, fed the same frames."""

import copy
import zlib
from collections.abc import Callable
from typing import NamedTuple

from apps.formats.files import Json
from apps.gate.controls import Controls
from apps.gate.dom import StepFailed, holds_words, tidy
from apps.runtime.audience import Viewer
from apps.runtime.feeds import patched
from apps.sandbox.guest import Guest
from apps.wording import _

# Shorter texts turn up inside random ids by chance, so they count only as whole words.
_TELLING_LENGTH = 6


def _shows(value: Json, text: str) -> bool:
    if isinstance(value, dict):
        # Keys count too: a map from names to votes gives the names away.
        return any(holds_words(tidy(key), text) or _shows(item, text) for key, item in value.items())
    if isinstance(value, list):
        return any(_shows(item, text) for item in value)
    held = "" if value is None else tidy(str(value))
    return text in held if len(text) >= _TELLING_LENGTH else holds_words(held, text)


def _contents(body: Json) -> list[Json]:
    """What the app put in a message, without the wrapping that every message has."""
    own = [body.get(key) for key in ("error", "page", "message")]
    return [*own, *body.get("honey", {}).values(), *(body.get("user") or {}).values()]


class Undrawable(StepFailed):
    def __init__(self, fault: str) -> None:
        super().__init__(_("The screen cannot be drawn: %(fault)s", fault=fault))
        self.fault = fault


class Mishap(NamedTuple):
    """A failure in the tab that has a detail for whoever must mend it."""

    code: str
    detail: str
    acts: list[Json]
    """The uses of controls that the tab was handling."""


class Person:
    """What outlasts a tab."""

    def __init__(self, user: Json) -> None:
        self.user = user
        self.received: list[Json] = []
        self.notifications: list[str] = []

    def has_received(self, text: str) -> bool:
        return _shows([self.received, self.notifications], tidy(text))


class Page:
    def __init__(self, guest: Guest, person: Person, tab: str, query: Json) -> None:
        self._guest, self.person = guest, person
        self.viewer = Viewer(person.user, tab)
        self.controls = Controls()
        self.events: list[Json] = [{"kind": "address", "query": query}]
        self.calls: list[Json] = []
        """What its Dances have asked of devices, and no fake has yet done."""
        self.devices: dict[str, Json] = {}
        """What they add to the screen's payload. Replace it, rather than change it."""
        self.prepare: Callable[[Page, Json], Json] = lambda _page, act: act
        """What a device makes of each use of a control, before the tab hears of it."""
        self.notices: list[str] = []
        self.mishaps: list[Mishap] = []
        self.instructions = 0
        self.lagging = False
        self.backlog: list[Json] = []
        self.due: int | None = None
        self.query = query
        self.history: list[Json] = []
        """The addresses that Back leads to. Replace it, rather than change it."""
        self.has_ticked = False
        self.tick: int | None = None
        """When its game next ticks. `due` is no later."""
        self._state: Json = None
        self._feeds: dict[str, list[Json]] = {}
        self._opened = False
        self._calls = 0
        self._view: list[Json] = []
        self._view_of: Json = None
        """The time, feeds, page state and devices that the view shows."""

    def copy(self) -> "Page":
        twin = copy.copy(self)
        twin.controls, twin.events, twin.notices, twin.calls = self.controls.copy(), [], [], []
        return twin

    @property
    def faults(self) -> list[str]:
        return [each.detail for each in self.mishaps]

    @property
    def state(self) -> Json:
        """The app's page state."""
        return self._state["page"] if self._state else {}

    @property
    def text(self) -> str:
        return tidy(" ".join([self.controls.root.text, *self.notices]))

    def receive(self, update: Json) -> None:
        contents = [
            patch.get("all") or [record for _at, record in patch.get("put", [])] for patch in update["feeds"].values()
        ]
        bodies = [_contents(body) for body in update["messages"]]
        self.person.received.append([contents, bodies])
        self.backlog.append(update)

    def go_back(self) -> None:
        if not self.history:
            raise StepFailed(_("The address has not changed. List the page field under “url” in app.json."))
        *self.history, query = self.history
        self.events.append({"kind": "address", "query": query})

    def catch_up(self) -> None:
        for update in self.backlog:
            changed = {name: patched(self._feeds.get(name, []), patch) for name, patch in update["feeds"].items()}
            self._feeds = self._feeds | changed
            self.events += [{"kind": "feeds"}, *update["messages"]]
            if not self._opened:
                self._opened = True
                self.events.append({"kind": "opened"})
        self.backlog = []

    def run(self, now: int) -> list[Json]:
        """Handle the queued events and redraw. Returns the frames for the server."""
        events = [self.prepare(self, event) if event["kind"] == "act" else event for event in self.events]
        self.events = []
        self._calls += 1
        if self.tick is not None and self.tick <= now:
            events.append({"kind": "tick"})
            self.has_ticked = True
        acts = [event for event in events if event["kind"] == "act"]
        # Drawing is most of the cost of a call, and sending a Honey seldom changes what there is to draw.
        draw = self._is_out_of_date(now) or any("set" in act["action"] for act in acts)
        reply = self._call(now, events, draw=draw)
        if not draw and self._is_out_of_date(now):
            drawn = self._call(now, [], draw=True)
            reply |= {key: drawn[key] for key in ("view", "broken") if key in drawn}
        elif not draw and self._state["answered"] == self._state["asked"]:
            reply["view"] = self._view
        self.notices += [notice["message"] for notice in reply["notices"]]
        self.calls += reply["calls"]
        self.mishaps += [Mishap(fault["code"], fault["detail"], acts) for fault in reply["faults"]]
        if "broken" in reply:
            raise Undrawable(reply["broken"])
        for form in reply["cleared"]:
            self.controls.clear(form)
        if "view" in reply:
            self._view, self._view_of = reply["view"], (now, self._feeds, self.state, self.devices)
            self.controls.draw(self._view)
        return list(reply["frames"])

    def _is_out_of_date(self, now: int) -> bool:
        return bool(self._view_of != (now, self._feeds, self.state, self.devices))

    def _call(self, now: int, events: list[Json], *, draw: bool) -> Json:
        request = {"state": self._state, "user": self.person.user, "feeds": self._feeds, "events": events, "draw": draw}
        seed = zlib.crc32(f"{self.viewer.tab} {self._calls}".encode())
        reply = self._guest.call("tab", now=now, seed=seed, devices=self.devices, **request)
        is_passing = any(event["kind"] in ("address", "tick") or event.get("typing") for event in events)
        if reply["query"] != self.query and not is_passing:
            self.history = [*self.history, self.query]
        self._state, self.tick, self.query = reply["state"], reply["tick"], reply["query"]
        self.due = min((time for time in (reply["due"], self.tick) if time is not None), default=None)
        self.instructions += reply["cost"]
        return reply
