"""Drives one run to its end. Only this thread touches the run: cards and wants are worked on in others.

- Nothing is begun, shown or deleted until the journal on disk has the entry that calls for it.
- What the driver itself decides, such as a raised limit, is read back from the journal. So a resume is the same loop.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from apps.client.engine.pool import Pool
from apps.client.home import Home
from apps.deliberation import journal as kinds
from apps.deliberation.journal import Entry
from apps.disk import put
from apps.git.errors import GitError
from apps.git.repository import Repository
from apps.llm.providers.exchange import BYTES_PER_TOKEN
from apps.repair import approvals, narration
from apps.repair.approvals import Approval
from apps.repair.beginning import holding, now
from apps.repair.folder import CannotRun
from apps.repair.models import Lost, Models
from apps.repair.progress import telling
from apps.repair.rules.independence import ENGINE
from apps.repair.rules.repair import NotWanted, Refused, Repair
from apps.repair.rules.state import Card
from apps.repair.rules.views import views
from apps.repair.rules.wants import Question, Value, wanted_by
from apps.repair.secrets import masked
from apps.repair.setup import Limits, Setup, kept_under, setup_of
from apps.repair.spending import LOST_CALL, spent
from apps.repair.status import Status, write_status
from apps.repair.tray import Decided, Message, Said, Told, Tray
from apps.repair.workshop.checkouts import Checkouts
from apps.repair.workshop.proposing import propose
from apps.repair.workshop.workshop import Workshop
from apps.wording import _, english

TICK_SECONDS = 0.1
MOST_CALLS_AT_ONCE, MOST_WANTS_AT_ONCE = 4, 4
_LOOK_FOR_MODELS_SECONDS = 2
GO_ON, RETRY, STOP = english("Go on"), english("Try again"), english("Stop")
_LIMIT = "limit"


class Driver:
    _repair: Repair
    _setup: Setup
    _saved: int
    _shown: int
    """How many entries are on disk, and how many the views hold."""

    def __init__(
        self,
        repository: Repository,
        home: Home,
        *,
        say: Callable[[str], None] = lambda _line: None,
        use_engine: bool = True,
        proposal: Approval | None = None,
    ) -> None:
        """`proposal` is what to wait for if nothing is approved. By default the repository's files decide."""
        self._repository, self._home, self._say, self._proposal = repository, home, say, proposal
        self._tray = Tray(repository.root)
        self._folder, self._checkouts = self._tray.folder, Checkouts(repository, home)
        self._stopping, self._wake = threading.Event(), threading.Event()
        self._models = Models(Pool(home), self._tray, self._stopping) if use_engine else None
        self._callers, self._hands = ThreadPoolExecutor(MOST_CALLS_AT_ONCE), ThreadPoolExecutor(MOST_WANTS_AT_ONCE)
        self._calls: dict[str, tuple[str, Future[Lost | None]]] = {}
        self._jobs: dict[int, Future[Value]] = {}
        self._laid: dict[str, float] = {}
        """When a model was last looked for, by the name of each card on the tray."""
        self._strays: list[Path] = []
        self._workshop: Workshop | None = None
        self._status: Status | None = None
        self._views: dict[str, str] = {}

    def run(self) -> Repair:
        """Until the run ends or `interrupt` is called. An exception leaves it ready to be resumed."""
        with holding(self._folder):
            self._take_up()
            try:
                self._tick()
                while not self._repair.ending and not self._stopping.is_set():
                    self._wake.wait(TICK_SECONDS)
                    self._wake.clear()
                    self._tick()
            finally:
                self._stopping.set()
                for threads in (self._callers, self._hands):
                    threads.shutdown(cancel_futures=True)
                self._checkouts.clear()
            self._collect_calls()
            self._save()
            if self._repair.ending:
                self._finish()
        return self._repair

    def interrupt(self) -> None:
        """From any thread."""
        self._stopping.set()

    def _take_up(self) -> None:
        if not (journal := self._folder.journal()):
            raise CannotRun(_('There is no run here to go on with. Begin one with: waggle repair "what is wrong"'))
        self._repair, self._setup = Repair(journal, now), setup_of(journal)
        self._saved, self._shown = len(journal), 0
        self._folder.rewrite(journal)  # Without the half line that a kill may have left.
        self._checkouts.clear()
        self._laid = {path.stem: 0 for path in self._folder.cards.glob("*.card")}
        for question in self._repair.questions.values():
            self._say(narration.asking(question))

    def _tick(self) -> None:
        # In this order, a call that has ended is never mistaken for a card that still needs one.
        self._collect_calls()
        arrived = self._tray.arrived()
        for _path, message in arrived:
            self._take(message)
            self._repair.step()
        self._collect_jobs()
        self._heed_own_questions()
        self._repair.step()
        self._save()
        self._clear_away([path for path, _message in arrived])
        if not self._repair.ending and not self._tray.is_paused and self._is_approved():
            self._start_jobs()
            self._deal()
            self._save()
        self._mind_strays()
        self._publish()

    def _finish(self) -> None:
        self._folder.clear_tray()
        if self._repair.ending and self._repair.ending.outcome == "converged":
            self._repository.release(kept_under(self._repair.id))
        put(self._folder.handoff_file, self._repair.handoff)

    # What comes in

    def _take(self, message: Message) -> None:
        repair = self._repair
        with suppress(NotWanted, Refused):
            if isinstance(message, Said):
                self._hear(message)
            elif isinstance(message, Decided):
                if message.request in repair.questions:
                    answer = message.answer.model_copy(update={"text": masked(message.answer.text)})
                    repair.resolve(message.request, answer, message.author)
            elif isinstance(message, Told):
                # A kill can leave in the inbox what the journal already has.
                text = masked(message.text).strip()
                if not any(entry.kind == kinds.PERSON and entry.text == text for entry in repair.journal):
                    repair.tell(message.author, text)
            else:
                repair.stop(message.reason)

    def _hear(self, said: Said) -> None:
        for turn in self._repair.wanted.turns:
            if (card := self._repair.card(turn)).name == said.card:
                reckoned = (len(text.encode(errors="replace")) // BYTES_PER_TOKEN for text in (card.text, said.text))
                tokens_in, tokens_out = said.tokens or reckoned
                cost = {"tokens_in": tokens_in, "tokens_out": tokens_out, "estimated": not said.tokens}
                model = " ".join(said.model.split())[:100]
                self._repair.say(turn, masked(said.text), model=model, door=said.door, **cost)

    def _collect_calls(self) -> None:
        for name in [name for name, (_model, call) in self._calls.items() if call.done()]:
            call = self._calls.pop(name)[1]
            if not call.cancelled() and (lost := call.result()):
                if not self._stopping.is_set():
                    self._say(lost.line)
                if any(lost.tokens):
                    cost: dict[str, Any] = {
                        "tokens_in": lost.tokens[0],
                        "tokens_out": lost.tokens[1],
                        "estimated": True,
                    }
                    self._repair.note(LOST_CALL, card=name, model=lost.model, door=ENGINE, **cost)

    def _collect_jobs(self) -> None:
        for seq in [seq for seq, job in self._jobs.items() if job.done()]:
            if self._repair.ending or self._stopping.is_set():
                return
            try:
                self._repair.resolve(seq, self._jobs.pop(seq).result())
            except (GitError, OSError) as error:
                text = english("The run cannot go on until this is put right. %(cause)s", cause=masked(str(error)))
                self._repair.ask(Question(kind="hard_blocker", text=text, options=(RETRY, STOP), ref=_ref(seq)))
            self._repair.step()

    def _heed_own_questions(self) -> None:
        for ref, option in self._repair.drivers_answers:
            if option == STOP and ref == _LIMIT:
                self._repair.stop(english("It reached its limit of calls or tokens."), exhausted=True)
            elif option == STOP:
                self._repair.stop(english("You stopped it."))

    # What goes out

    def _is_approved(self) -> bool:
        if not self._workshop and (approval := approvals.approved(self._home, self._repository.root)):
            self._workshop = Workshop(self._checkouts, self._repair.id, self._setup, approval, self._stopping)
        elif not self._workshop and not self._proposal:
            self._proposal = Approval(commands=propose(self._repository, self._setup.base))
        return bool(self._workshop)

    def _start_jobs(self) -> None:
        held = {question.ref for question in self._repair.questions.values()}
        for request in self._repair.wanted.requests:
            if request.seq not in self._jobs and _ref(request.seq) not in held and self._workshop:
                want = wanted_by(request)
                if not isinstance(want, Question):
                    self._jobs[request.seq] = self._hands.submit(self._workshop.carry_out, want)
                    self._jobs[request.seq].add_done_callback(lambda _job: self._wake.set())

    def _deal(self) -> None:
        for card in map(self._repair.card, self._repair.wanted.turns):
            if card.name in self._calls:
                continue
            if card.name not in self._laid and not self._is_within_limits():
                continue
            if self._models and len(self._calls) >= MOST_CALLS_AT_ONCE:
                continue
            if not self._call(card) and card.name not in self._laid:
                self._tray.lay(card)
                self._laid[card.name] = time.monotonic()
                self._say(narration.laying(card, self._folder))

    def _call(self, card: Card) -> bool:
        if not self._models:
            return False
        if card.name in self._laid:
            is_recent = time.monotonic() - self._laid[card.name] < _LOOK_FOR_MODELS_SECONDS
            if is_recent or spent(self._repair.journal).calls >= self._limits.calls:
                return False
            self._laid[card.name] = time.monotonic()
        if call := self._models.reserve(card):
            self._calls[card.name] = call.choice.public_name, self._callers.submit(self._models.ask, card, call)
            self._calls[card.name][1].add_done_callback(lambda _call: self._wake.set())
        return bool(call)

    @property
    def _limits(self) -> Limits:
        times = 1 + self._repair.drivers_answers.count((_LIMIT, GO_ON))
        return Limits(calls=self._setup.limits.calls * times, tokens=self._setup.limits.tokens * times)

    def _is_within_limits(self) -> bool:
        """Cards that are out count as calls. The person is asked only when they have all come back."""
        used, limits, out = spent(self._repair.journal), self._limits, {*self._calls, *self._laid}
        if used.calls + len(out) < limits.calls and used.tokens < limits.tokens:
            return True
        if not out and all(question.ref != _LIMIT for question in self._repair.questions.values()):
            text = english(
                "The run has made %(calls)d calls and used %(tokens)d tokens, which reaches its limit. May it use "
                "%(more_calls)d calls and %(more_tokens)d tokens more?",
                calls=used.calls,
                tokens=used.tokens,
                more_calls=self._setup.limits.calls,
                more_tokens=self._setup.limits.tokens,
            )
            self._repair.ask(Question(kind="money", text=text, options=(GO_ON, STOP), ref=_LIMIT))
        return False

    # What is kept and shown

    def _save(self) -> None:
        new: list[Entry] = self._repair.journal[self._saved :]
        if new:
            self._folder.append(new)
            self._saved += len(new)
        for line in filter(None, (telling(entry, self._repair.state) for entry in new)):
            self._say(line)

    def _clear_away(self, taken: list[Path]) -> None:
        still_open = {self._repair.card(turn).name for turn in self._repair.wanted.turns}
        for name in set(self._laid) - still_open:
            self._tray.withdraw(name)
            del self._laid[name]
        for path in taken:
            path.unlink(missing_ok=True)

    def _mind_strays(self) -> None:
        strays = self._tray.strays()
        for path in strays:
            if any(card.name == path.stem and card.answer is not None for card in self._repair.cards):
                with suppress(OSError):
                    self._say(narration.setting_aside(self._tray.set_aside(path)))
            elif path not in self._strays:
                self._say(narration.misnamed(path))
        self._strays = strays

    def _publish(self) -> None:
        limits = self._limits
        status = Status(
            proposal=None if self._workshop or self._repair.ending else self._proposal,
            calling={name: model for name, (model, _call) in self._calls.items()},
            most_calls=limits.calls,
            most_tokens=limits.tokens,
        )
        if status != self._status:
            write_status(self._folder, status)
            self._status = status
        if self._shown < self._saved:
            files = views(self._repair)
            for name, text in files.items():
                if self._views.get(name) != text:
                    put(self._folder.path / name, text)
            self._shown, self._views = self._saved, files


def _ref(request: int) -> str:
    return f"request-{request}"
