"""What the phases act through: they deal cards, make requests and record events, and all of it is queued as entries."""

from collections import deque
from dataclasses import asdict
from typing import Any, NamedTuple

from apps.deliberation import journal as kinds
from apps.deliberation.journal import Ending, Entry
from apps.repair.rules.script import Promise, Script
from apps.repair.rules.state import Card, Seat, State
from apps.repair.rules.wants import Question, R, Want

POLICY = DESK = "repair"
"""The journal's first entry has this policy, and every later one this desk."""
RULES = "waggle"
"""The author of what the rules write, but for a card, which has its seat."""
EVENT = "event"  # data: type, phase, ref, and `detail` for the type's own


class Due(NamedTuple):
    """An entry that the next step will write."""

    kind: str
    author: str
    text: str
    data: dict[str, Any]
    promise: Promise[Entry] | None = None
    """Kept by the entry that answers it."""


class Run:
    def __init__(self, opening: Entry) -> None:
        self.goal, self.id = opening.text, str(opening.data["run"])
        self.state = State(most_rounds=opening.data["rounds"])
        self.script = Script()
        self.due: deque[Due] = deque()
        self.cards: list[Card] = []
        self.told: list[str] = []
        """What the person has said since the goal."""
        self.reproductions: list[str] = []
        """The path that each investigator was given."""
        self.may_delete: dict[str, bool] = {}

    def event(self, type_: str, ref: str = "", summary: str = "", actor: str = RULES, **detail: Any) -> None:
        data = {"type": type_, "phase": self.state.phase, "ref": ref, "actor": actor, "detail": detail}
        self.due.append(Due(EVENT, RULES, summary, data))

    def enter(self, phase: str) -> None:
        self.state.phase = phase
        self.event("phase.entered", name=phase, round=self.state.round)

    def end(self, ending: Ending) -> None:
        self.due.append(Due(kinds.END, RULES, "", asdict(ending)))

    async def halt(self, reason: str) -> None:
        """Ends the run, and never returns."""
        self.end(Ending("stopped", reason=reason))
        await Promise[None]()

    async def ask(self, question: Question) -> str:
        """Returns the option. Any words beside it go on later cards."""
        answer = await self.get(question)
        if answer.text.strip():
            self.told.append(f"Asked: {question.text}\nAnswered: {answer.option}. {answer.text}")
        return answer.option

    def request(self, want: Want[Any]) -> Promise[Entry]:
        promise: Promise[Entry] = Promise()
        self.due.append(Due(kinds.REQUEST, RULES, *request_for(want), promise))
        return promise

    async def get(self, want: Want[R]) -> R:
        return result_in(await self.request(want), want)

    async def deal(self, seat: Seat, text: str, unlike: tuple[str, ...] = ()) -> Card:
        """Returns the card once it is answered."""
        number = len(self.cards) + 1
        card = Card(f"{number:03}-{seat.name}", seat.name, seat.role, seat.tier, text, unlike)
        self.cards.append(card)
        seat.cards.append(card)
        data = {"round": number, "seats": [seat.name], "blind": True, "phase": self.state.phase, "topic": seat.ref}
        promise: Promise[Entry] = Promise()
        self.due.append(Due(kinds.ROUND, seat.name, "", {**data, "role": seat.role, "tier": seat.tier}, promise))
        seat.status = "working"
        said = await promise
        seat.status, card.answer, card.model = "waiting", said.text, said.data.get("model", "")
        return card


def request_for(want: Want[Any]) -> tuple[str, dict[str, Any]]:
    """The text and the data of its entry."""
    given = want.model_dump(mode="json")
    return given.get("text", ""), {"want": want.want, "input": given}


def result_in(result: Entry, want: Want[R]) -> R:
    return want.result.model_validate(result.data["output"])  # type: ignore[return-value]
