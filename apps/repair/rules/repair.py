"""A repair run: a fold over a council's journal, which is driven as `Council` is.

- State changes only in `_apply`, and only from an entry. A method that raises has written nothing.
- The phases queue the entries that they want written. `step` writes them, and a replay finds them already there.
- Every answer is kept. One that cannot be used earns its seat a fresh card, which says why.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from apps.deliberation import journal as kinds
from apps.deliberation.council import NotWanted
from apps.deliberation.journal import Ending, Entry, Step, Turn
from apps.deliberation.teams.answers import MOST_ANSWER, Refused
from apps.formats.text import encodable
from apps.repair.rules.handoff import handoff
from apps.repair.rules.independence import independence
from apps.repair.rules.phases import conduct
from apps.repair.rules.run import DESK, POLICY, RULES, Run, request_for
from apps.repair.rules.script import Promise
from apps.repair.rules.state import Card
from apps.repair.rules.wants import Answer, Question, Value, wanted_by
from apps.wording import english

__all__ = ["Diverged", "NotWanted", "Refused", "Repair"]

LONGEST_WORDS = 4000
"""Of a goal, and of anything else that the person says."""
DRIVER = "driver"


class Diverged(Exception):
    """The journal is not one that these rules would have written."""


class Repair:
    def __init__(self, journal: Iterable[Entry], clock: Callable[[], str] | None = None) -> None:
        """With a `clock`, each new entry has its ISO time in `data["at"]`. No rule reads it."""
        opening, *rest = journal
        self.journal = [opening]
        self.ending: Ending | None = None
        self.drivers_answers: list[tuple[str, str]] = []
        """The ref and the chosen option of each question from `ask` that is settled."""
        self._clock = clock
        self._run = Run(opening)
        self._turns: dict[int, Turn] = {}
        self._requests: dict[int, Entry] = {}
        self._promises: dict[int, Promise[Entry]] = {}
        self.goal, self.id, self.state, self.cards = self._run.goal, self._run.id, self._run.state, self._run.cards
        self._run.script.start(conduct(self._run))
        self._run.script.run()
        for entry in rest:
            self._apply(entry)

    @classmethod
    def open(
        cls, goal: str, run: str, *, rounds: int = 3, author: str = "", clock: Callable[[], str] | None = None
    ) -> "Repair":
        """`run` names its branches: letters, digits and dashes. Raises `Refused`."""
        data = {"policy": POLICY, "run": run, "rounds": rounds, **({"at": clock()} if clock else {})}
        return cls([Entry(1, kinds.QUESTION, author=author, text=_words(goal), data=data)], clock)

    def replay(self, entry: Entry) -> None:
        """Takes the next entry of a stored journal."""
        self._apply(entry)

    # Reading

    @property
    def wanted(self) -> Step:
        return Step(tuple(self._turns.values()), tuple(self._requests.values()), self.ending)

    @property
    def questions(self) -> dict[int, Question]:
        """The open ones, by their requests."""
        return {seq: want for seq, each in self._requests.items() if isinstance(want := wanted_by(each), Question)}

    @property
    def handoff(self) -> str:
        """Markdown that ends with “What I need from you”, at any point of a run."""
        return handoff(self.state, self.ending, self.questions.values(), independence(self.journal))

    def card(self, turn: Turn) -> Card:
        return self.cards[turn.round - 1]

    # What a driver appends

    def step(self) -> Step:
        while self._run.due and not self.ending:
            due = self._run.due[0]
            self._write(due.kind, due.author, due.text, due.data)
        return self.wanted

    def say(self, turn: Turn, text: str, *, model: str = "", **data: Any) -> Entry:
        """Takes the model's whole reply, good or bad. `data` is the driver's own, such as its door and tokens."""
        if self._turns.get(turn.round) != turn:
            raise NotWanted
        text = encodable(text[: MOST_ANSWER + 1])
        said = {**data, "round": turn.round, "blind": True, "phase": turn.phase, "model": model}
        return self._write(kinds.TURN, turn.seat, text, said)

    def resolve(self, request: int, result: Value, author: str = "workshop") -> Entry:
        """Raises `Refused` for an answer that is not one of its question's options."""
        if request not in self._requests:
            raise NotWanted
        want = wanted_by(self._requests[request])
        if not isinstance(result, want.result):
            raise TypeError(f"A {want.want} is resolved by a {want.result.__name__}.")
        text = ""
        if isinstance(want, Question) and isinstance(result, Answer):
            if result.option not in want.options:
                raise Refused(english("Choose one of these: %(names)s.", names=", ".join(want.options)))
            text = _words(f"{result.option}\n{result.text}")
        return self._write(kinds.RESULT, author, text, {"request": request, "output": result.model_dump(mode="json")})

    def ask(self, question: Question) -> Entry:
        """A driver's own question, such as about money. The driver acts on its answer, and the phases never see it."""
        if self.ending:
            raise NotWanted
        return self._write(kinds.REQUEST, DRIVER, *request_for(question))

    def tell(self, author: str, text: str) -> Entry:
        """The person's words go on every card that is dealt from now on."""
        if self.ending:
            raise NotWanted
        return self._write(kinds.PERSON, author, _words(text), {})

    def note(self, kind: str, author: str = DRIVER, text: str = "", **data: Any) -> Entry:
        """An entry of the driver's own kind, which changes nothing."""
        return self._write(kind, author, text, data)

    def stop(self, reason: str, *, exhausted: bool = False) -> Ending:
        self.step()
        if self.ending:
            return self.ending
        ending = Ending("exhausted" if exhausted else "stopped", reason=reason)
        self._write(kinds.END, DRIVER, "", asdict(ending))
        return ending

    # The journal

    def _write(self, kind: str, author: str, text: str, data: dict[str, Any]) -> Entry:
        data = {**data, "at": self._clock()} if self._clock else data
        return self._apply(Entry(len(self.journal) + 1, kind, DESK, 0, author, text, (), data))

    def _apply(self, entry: Entry) -> Entry:
        data, promise = entry.data, self._take_due(entry)
        self.journal.append(entry)
        if promise:
            self._promises[entry.seq] = promise
        if entry.kind == kinds.ROUND:
            turn = Turn(data["round"], DESK, entry.author, True, data["phase"], data["topic"], entry.seq)
            self._turns[turn.round] = turn
        elif entry.kind == kinds.REQUEST:
            self._requests[entry.seq] = entry
        elif entry.kind == kinds.TURN:
            self._answer(self._turns.pop(data["round"]).horizon, entry)
        elif entry.kind == kinds.RESULT:
            if (asked := self._requests.pop(data["request"])).author == DRIVER:
                self.drivers_answers.append((asked.data["input"]["ref"], data["output"]["option"]))
            self._answer(asked.seq, entry)
        elif entry.kind == kinds.PERSON:
            self._run.told.append(entry.text)
        elif entry.kind == kinds.END:
            self.ending = Ending(**{name: value for name, value in data.items() if name != "at"})
            self._turns, self._requests = {}, {}
            for seat in self.state.seats.values():
                seat.status = "stopped" if seat.status in ("working", "waiting") else seat.status
        return entry

    def _take_due(self, entry: Entry) -> Promise[Entry] | None:
        is_ours = entry.author == RULES and entry.kind not in (kinds.PERSON, kinds.RESULT)
        if not is_ours and entry.kind != kinds.ROUND:
            return None
        due = self._run.due.popleft() if self._run.due else None
        names = ("want", "type", "round")
        if not due or due[:2] != (entry.kind, entry.author) or any(due.data.get(n) != entry.data.get(n) for n in names):
            raise Diverged(english("This run was begun by another version of Waggle. Discard it, and begin a new one."))
        return due.promise

    def _answer(self, asked: int, entry: Entry) -> None:
        if promise := self._promises.pop(asked, None):
            self._run.script.keep(promise, entry)
            self._run.script.run()


def _words(text: str) -> str:
    if not (text := text.strip()):
        raise Refused(english("Nothing was written. Say in a sentence what is wrong, or what the run should know."))
    if len(text) > LONGEST_WORDS:
        raise Refused(english("The message is over %(n)s characters. Shorten it.", n=LONGEST_WORDS))
    return text
