"""What each tool does. A session has one selected project and at most one card, and is for one thread at a time."""

import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from typing import Any

from apps.client import journal, projects, settings
from apps.client.allowing import is_allowed
from apps.client.desk import Desk, Rest, Task
from apps.client.home import Home
from apps.client.mcp import arguments, owning, telling
from apps.client.mcp.arguments import Misuse
from apps.client.mcp.fencing import as_data
from apps.client.projects import Chosen
from apps.client.replies import TEXT, expect, having, many, maybe, one_line
from apps.formats.files import Json
from apps.llm.answer.verbatim import is_verbatim
from apps.signing.client import Client, Failure
from apps.signing.keyring import Unusable, url_of

WAIT_SECONDS = 30.0

_LOOK_EVERY, _LONGEST_SEAL = 3, 70
_PROJECT = having(
    slug=TEXT | {"pattern": r"^[-a-zA-Z0-9_]{1,60}$"},
    name=TEXT,
    role=maybe(TEXT),
    is_library={"type": "boolean"},
    next=having(code=TEXT, url=TEXT),
    allowed_models=maybe(having(kinds=many(TEXT), names=many(TEXT))),
)
_BOARD = having(results=many(having(kind=TEXT, role=TEXT, text=TEXT, at=TEXT, is_from_gate={"type": "boolean"})))
_ASK_THE_USER = (
    "Only your user can add one, by running “waggle join LINK” in their own terminal. Do not run it yourself."
)


class Session:
    def __init__(self, home: Home, **options: Any) -> None:
        """`options` are those of `httpx2.Client`."""
        self.home, self.model, self._options = home, "", options
        self.abandoned = threading.Event()
        """Set when nobody waits any longer for the call in hand."""
        self._open = ExitStack()
        self._desk: Desk | None = None
        self._task: Task | None = None
        self._visited: set[Chosen] = set()
        self._split: set[str] = set()
        """The paths that swarm_decompose has written for this card."""
        self._told = ""
        """The owner's decision that the last swarm_next asked for."""

    def swarm_join(self, project: str = "", model: str = "") -> str:
        one, self.model = self._chosen(project), model or self.model
        if self._task and not self._task.chosen.is_same(one):
            raise Misuse("You hold a card of another project. Answer it with swarm_submit, or call swarm_leave.")
        with Desk(self.home, one, **self._options) as desk:
            found = _read(desk)
        self._select(one)
        return f"Joined. {telling.progress(one, found)}\n\n{telling.WARNING}\n\nCall swarm_next."

    def swarm_create(self, goal: str, is_library: bool = False, site: str = "", model: str = "") -> str:
        if self._task:
            raise Misuse("You hold a card. Answer it with swarm_submit, or call swarm_leave, before you start another.")
        sites = [each for each in owning.allowed_sites(self.home) if not site or each == url_of(site)]
        if len(sites) != 1 or not (kept := self.home.keyring.find(sites[0])):
            allowed = ", ".join(owning.allowed_sites(self.home)) or "none"
            raise Misuse(f"Name one `site` that your user has allowed with “waggle mcp allow”. They are: {allowed}.")
        with Client(kept.key, sites[0], **self._options) as client:
            said = client.call("POST", "me/device/projects/", {"goal": goal, "is_library": is_library})
            found = expect(client, _PROJECT, said)
        projects.choose(self.home, one := Chosen(sites[0], found["slug"], one_line(found["name"]), is_private=True))
        journal.note(self.home, "created", site=one.site, project=one.slug)
        self.model = model or self.model
        self._select(one)
        return f"Started, and selected. {telling.progress(one, found)}\n\n{telling.WARNING}\n\nCall swarm_next."

    def swarm_next(self) -> str:
        desk, deadline, seats = self._selected(), time.monotonic() + WAIT_SECONDS, 0
        # An agent does not say how its model is paid for, only that it is neither local nor free.
        allowed = _read(desk)["allowed_models"]
        if not any(is_allowed(allowed, kind, desk.model) for kind in ("paid", "subscription")):
            raise Misuse(
                "This private project's owner does not allow its cards to go to your model. If you have not named "
                "your `model` in swarm_join, do so truthfully. Otherwise tell your user, and stop."
            )
        while isinstance(found := desk.next(), Rest):
            if found.code in telling.SET_BY_THE_USER:
                return f"{telling.guarded(seats)}\n{telling.no_card(found)}".strip()
            self._task = None
            seats += found.retry_after == 0
            waiting = telling.decision(desk.chosen, _read(desk)) if found.retry_after else ""
            # The owner must be given the link before there is any use in waiting for them.
            is_news, self._told = bool(waiting) and waiting != self._told, waiting
            pause = _LOOK_EVERY if waiting else found.retry_after
            if is_news or time.monotonic() + pause >= deadline or self.abandoned.wait(pause):
                return f"{telling.guarded(seats)}\n{telling.no_card(found, waiting)}".strip()
        if not (self._task and self._task.card["cells"] == found.card["cells"]):
            self._split = set()
        self._task, self._told = found, ""
        # Before the model sees it, so that the release's report cannot miss that one mind had tests and code.
        lease = {"card": found.card["id"], "model": desk.model, "is_remembered": True}
        if found.card["role"] in ("tester", "builder"):
            desk.client.call("PUT", f"projects/{desk.chosen.slug}/lease/", lease)
        return f"{telling.guarded(seats)}\n{telling.card(found)}".strip()

    def swarm_submit(
        self, files: Mapping[str, Any] | None = None, text: str = "", delete: Iterable[str] = (), **rest: Any
    ) -> str:
        task, files = self._held(), arguments.removals(delete) | dict(files or {})
        if bool(files) == bool(text):
            raise Misuse("Nothing was sent. Give either `files`, with any `delete`, or `text`.")
        return self._hand_in(task, files, text, **rest)

    def swarm_decompose(self, **given: Any) -> str:
        if not telling.may_split(task := self._held()):
            raise Misuse("Your card does not ask for a split. Answer it with swarm_submit.")
        files = arguments.split_files(given, is_library="`calls/<short-name>.json`" in task.card["text"])
        # Whole files are kept from one try to the next, so an example that has been dropped must be removed.
        dropped, self._split = self._split - set(files), self._split | set(files)
        rest = {name: given[name] for name in ("discoveries", "dead_ends", "model") if name in given}
        return self._hand_in(task, files | arguments.removals(sorted(dropped)), **rest)

    def swarm_status(self) -> str:
        limits = asdict(settings.load(self.home)) | {"tasks_today": journal.tasks_today(self.home)}
        if not (desk := self._desk):
            chosen = [telling.link_to(each) for each in projects.chosen(self.home)]
            return f"No project is selected. Call swarm_join.\n{as_data({'chosen': chosen, 'settings': limits})}"
        found, standing, task = _read(desk), desk.standing(), self._task
        facts = {
            "card": task and {"role": task.card["role"], "kept_until": task.until},
            "user": standing["name"],
            "nectar_mg": standing["nectar"],
            "share_millionths": standing["shares"],
            "reputation": standing["reputation"],
            "trophies": [each["name"] for each in standing["trophies"] if each.get("count")],
            "settings": limits,
        }
        parts = [telling.progress(desk.chosen, found), as_data(facts), telling.decision(desk.chosen, found)]
        return "\n\n".join(filter(None, parts))

    def swarm_leave(self) -> str:
        if not self._task:
            return "You hold no card, so there is nothing to give back. You may stop."
        self._selected().give_back(self._task)
        self._task = None
        return "The card is given back. Call swarm_next for another, or stop."

    def hive_board(self, project: str = "") -> str:
        one = self._chosen(project or (telling.link_to(self._desk.chosen) if self._desk else ""))
        with Desk(self.home, one, **self._options) as desk:
            said = desk.client.call("GET", f"projects/{one.slug}/board/?page_size=30")
            notes = expect(desk.client, _BOARD, said)["results"][:30]
        shown = [{name: each[name] for name in ("at", "kind", "role", "is_from_gate", "text")} for each in notes]
        return f"Strangers' notes, the latest first. {as_data(*shown)}" if shown else "The board has no notes yet."

    def swarm_journal(self, count: int = 15) -> str:
        entries = journal.latest(self.home, int(count))
        return f"The latest first. {as_data(*entries)}" if entries else "This computer has done nothing yet."

    def tidy(self, seconds: float = 0) -> None:
        """Sends what is kept and reveals what is sealed, at desks of its own so that the card in hand stays held."""
        for one in self._visited:
            with suppress(Failure, Unusable), Desk(self.home, one, **self._options) as desk:
                desk.finish(seconds)

    def close(self) -> None:
        with self._open, suppress(Failure, Unusable):
            self.swarm_leave()
        self.tidy(_LONGEST_SEAL)

    def _chosen(self, named: str) -> Chosen:
        """The only way to a project. It reads the person's list, and asks no site."""
        if not (chosen := projects.chosen(self.home)):
            may_start = " If they have asked you for a new app, call swarm_create." * bool(
                owning.allowed_sites(self.home)
            )
            raise Misuse(f"Your user has chosen no project. {_ASK_THE_USER}{may_start}")
        site, slug = "", named.strip()
        with suppress(Unusable):
            site, slug = projects.project_at(named)
        fitting = [each for each in chosen if slug in ("", each.slug) and site in ("", each.site)]
        if len(fitting) == 1:
            return fitting[0]
        first = "Say which `project`." if fitting else f"That is not a project that your user chose. {_ASK_THE_USER}"
        listed = as_data(*({"project": telling.link_to(each), "name": each.name} for each in chosen))
        raise Misuse(f"{first} These are chosen. {listed}")

    def _select(self, one: Chosen) -> None:
        if not (self._desk and self._desk.chosen.is_same(one)):
            desk = Desk(self.home, one, **self._options)
            self._open.close()
            self._visited.add(one)
            self._desk, self._told = self._open.enter_context(desk), ""
        self._desk.model = self.model

    def _selected(self) -> Desk:
        if not self._desk:
            raise Misuse("No project is selected. Call swarm_join first.")
        return self._desk

    def _held(self) -> Task:
        self._selected()
        if not self._task:
            raise Misuse("Nothing was sent, because you hold no card. Call swarm_next, and answer the one it gives.")
        return self._task

    def _hand_in(
        self,
        task: Task,
        files: Mapping[str, Any],
        text: str = "",
        discoveries: Iterable[str] = (),
        dead_ends: Iterable[str] = (),
        model: str = "",
    ) -> str:
        desk, files = self._selected(), {**files, **arguments.notes(discoveries, dead_ends)}
        is_exact = is_verbatim(text or task.card["text"])
        answer = (arguments.as_answer(files, is_whole=not text, is_verbatim=is_exact) if files else "") + text
        # If it fails to go it is kept, and closing must not give its card away.
        self._task = None
        outcome = desk.submit(task, answer, model or None)
        if outcome.status in ("unsent", "rejected"):
            self._task = task
        if outcome.status == "unsent":
            with suppress(Failure):
                self._task = desk.renew(task)
        if task.is_turn and outcome.status == "accepted":
            return "The council has your answer. Call swarm_next."
        return telling.outcome(outcome)


def _read(desk: Desk) -> Json:
    return expect(desk.client, _PROJECT, desk.client.call("GET", f"projects/{desk.chosen.slug}/"))
