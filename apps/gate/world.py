"""A whole app in memory: the real Hive, audience and access rules, with pages attached and a clock that we move."""

import copy
from collections.abc import Callable
from itertools import product
from random import Random
from typing import NamedTuple

from apps.formats.capabilities import PERMISSION_FOR
from apps.formats.capabilities.base import is_supplied
from apps.formats.files import Json
from apps.gate.dom import StepFailed
from apps.gate.fakes import FAKES
from apps.gate.page import Page, Person
from apps.runtime.audience import Audience
from apps.runtime.envelope import Envelope, result_of
from apps.runtime.hive import Hive
from apps.runtime.program import Program
from apps.runtime.storage import EVERYONE, Commit, Errand, MemoryStorage, to_person, to_tab
from apps.sandbox.guest import Guest
from apps.wording import _

_MOST_ROUNDS = 200
_MOST_TIMERS = 50_000
_MOST_TICKS = 2000


def saved(storage: MemoryStorage, commit: Commit) -> MemoryStorage:
    """The storage after a commit. The one given stays as it was."""
    after, touched = copy.copy(storage), {change.collection for change in commit.changes}
    after.rows = {name: dict(rows) if name in touched else rows for name, rows in storage.rows.items()}
    after.save(commit)
    return after


class Turn(NamedTuple):
    """One piece of the server's work. It has no envelope when the Hive started, or woke its timers."""

    now: int
    envelope: Envelope | None
    commit: Commit


class World:
    def __init__(self, program: Program, browser: Guest, *, now: int, roles: dict[str, str]) -> None:
        self.program, self._browser = program, browser
        self._random = Random(0)
        self._audience = Audience(program.bundle)
        self.storage = MemoryStorage()
        self.now = now
        self.traces: list[Json] = []
        self.turns: list[Turn] = []
        self.page_states: list[tuple[Json, Json]] = []
        """Each page state that the server was told, after the user who told it."""
        self.pages: dict[str, Page] = {}
        self._closed: dict[str, Json] = {}
        """The address at which each person last closed their page."""
        self.people = {
            name: Person(
                {"id": self._random.randbytes(12).hex(), "name": "" if role == "visitor" else name, "role": role}
            )
            for name, role in roles.items()
        }
        self._errands: list[Errand] = []
        self.fakes = {name: fake(self) for name, fake in FAKES.items() if name in program.bundle["permissions"]}
        self._work(lambda hive: hive.start_afresh(now))

    def open(self, name: str) -> Page:
        """The person's page, which opens if it is closed."""
        if name not in self.pages:
            self._join(name, [])
        return self.pages[name]

    def meet(self, name: str) -> Person:
        """The person. Their page opens only if this is the first time that they are named."""
        if name not in self._closed:
            self.open(name)
        return self.people[name]

    def reload(self, name: str, query: Json = None) -> None:
        """With `query`, at that address."""
        if name not in self.pages:
            self._join(name, self._closed.get(name, []) if query is None else query)
            return
        page = self.pages[name]
        self._audience.leave(page.viewer)
        self._open(name, page.query if query is None else query)
        self.pages[name].history = page.history if query is None else [*page.history, page.query]
        self.settle()

    def leave(self, name: str) -> None:
        self._audience.leave(self.open(name).viewer)
        self._closed[name] = self.pages.pop(name).query
        self._announce("__Left__", name)

    def _open(self, name: str, query: Json) -> None:
        self.pages[name] = Page(self._browser, self.people[name], self._random.randbytes(4).hex(), query)
        for fake in self.fakes.values():
            fake.opened(self.pages[name])

    def _join(self, name: str, query: Json) -> None:
        self._open(name, query)
        # The page listens first, so that it hears whatever a `__Joined__` Dance sends.
        for frame in self.pages[name].run(self.now):
            self.send(self.pages[name], frame)
        self._announce("__Joined__", name)

    def _announce(self, honey: str, name: str) -> None:
        envelope = Envelope({"type": honey, "payload": {}}, self.people[name].user)
        self.deliver(envelope)
        self.settle()

    def deliver(self, envelope: Envelope) -> None:
        self._work(lambda hive: hive.deliver(envelope, self.now), envelope)

    def _work(self, act: Callable[[Hive], None], envelope: Envelope | None = None) -> None:
        hive = Hive(self.program, self.storage, counter=self.storage.counter, entropy=self._random.randbytes)
        act(hive)
        commit = hive.commit()
        commit.traces = [trace for trace in commit.traces if not is_supplied(trace["dance"])]
        self.storage.save(commit)
        self.traces += commit.traces
        self._errands += commit.errands
        self.turns.append(Turn(self.now, envelope, commit))
        for to, body in commit.messages:
            for person in self.people.values():
                if body["kind"] == "notification" and to in (EVERYONE, to_person(person.user["id"])):
                    person.notifications.append(body["message"])
        self._audience.apply(commit.changes, commit.messages)
        self._publish()

    def _publish(self) -> None:
        self._audience.refresh(self.storage, self.now)
        pages = {page.viewer: page for page in self.pages.values()}
        for viewer, update in self._audience.take_updates():
            pages[viewer].receive(update)
            for fake, message in product(self.fakes.values(), update["messages"]):
                fake.hear(pages[viewer], message)

    def send(self, page: Page, frame: Json) -> None:
        user = page.person.user
        if frame["type"] == "page":
            self.page_states.append((user, frame["page"]))
            self._audience.watch(page.viewer, frame["page"], frame["asked"])
            self._publish()
        elif refusals := [each for fake in self.fakes.values() if (each := fake.refusal(page, frame["honey"]))]:
            page.receive({"feeds": {}, "messages": [{"kind": "reply", "id": frame["id"], "error": refusals[0]}]})
        else:
            self.deliver(Envelope(frame["honey"], user, to_tab(user["id"], page.viewer.tab), frame["id"]))

    def _run_errands(self) -> bool:
        errands, self._errands = self._errands, []
        for errand in errands:
            outcome = self.fakes[PERMISSION_FOR[errand.alias]].serve(errand)
            if errand.call:
                self.deliver(result_of(errand.call, outcome))
        return bool(errands)

    def _answer_calls(self, page: Page) -> None:
        calls, page.calls = page.calls, []
        for each in calls:
            outcome = self.fakes[PERMISSION_FOR[each["alias"]]].call(page, each["alias"], each["input"])
            if "call" in each:
                page.events.append({"kind": "result", "call": each["call"], **outcome})
            else:
                page.events.append(
                    {"kind": "notice", **outcome["error"]} if "error" in outcome else {"kind": "devices"}
                )

    def settle(self) -> None:
        """Let every page and the server finish all that they can do without the clock moving."""
        for _round in range(_MOST_ROUNDS):
            busy = any([self._run_errands(), *(fake.settle() for fake in self.fakes.values())])
            if self.storage.runs_due(self.now, 1):
                busy = True
                self._work(lambda hive: hive.wake(self.now, 100))
            for page in (page for page in self.pages.values() if not page.lagging):
                page.catch_up()
                self._answer_calls(page)
                if page.due is not None and page.due <= self.now:
                    page.events.append({"kind": "clock"})
                if page.events:
                    busy = True
                    for frame in page.run(self.now):
                        self.send(page, frame)
            if not busy:
                return
        raise StepFailed(_("The app never comes to rest: its Dances keep setting each other off."))

    def wait(self, ms: int) -> None:
        end, ticks = self.now + ms, 0
        for _timer in range(_MOST_TIMERS):
            times = [run.due for run in self.storage.runs_due(end, 1)]
            times += [page.due for page in self.pages.values() if not page.lagging]
            self.now = min([end, *(time for time in times if time is not None)])
            if self.now == end:
                break
            if (ticks := ticks + any(page.tick == self.now for page in self.pages.values())) > _MOST_TICKS:
                raise StepFailed(_("It ticks over %(n)s times in this wait. Stop it with “while”.", n=_MOST_TICKS))
            self.settle()
        else:
            raise StepFailed(_("More than %(n)s timers go off in this wait. Shorten it, or slow them.", n=_MOST_TIMERS))
        self._audience.tick()
        self._publish()
        for page in self.pages.values():
            page.events.append({"kind": "clock"})
        self.settle()
