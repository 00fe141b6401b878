"""A seat's exchange: a card, a few look-ups, and corrections until its answer can be used."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from apps.deliberation.teams.answers import Refused
from apps.repair.rules.answers import Reply, place_in, read_reply
from apps.repair.rules.briefs import Brief
from apps.repair.rules.cards import card
from apps.repair.rules.excerpts import excerpts
from apps.repair.rules.library import Library, hits
from apps.repair.rules.state import ROLES, TIERS, Place, Seat, Tier
from apps.repair.rules.wants import Question
from apps.wording import english

T = TypeVar("T")
Reader = Callable[[Reply], Awaitable[T]]
"""Raises `Refused` with the correction."""

MOST_LOOKUPS, MOST_CORRECTIONS = 3, 3
_MOST_ASKED, _MOST_HITS, _WHOLE_FILE = 8, 30, 700


@dataclass
class Sitting:
    """What one seat is given."""

    library: Library
    brief: Brief
    ref: str
    commit: str
    context: Mapping[str, str]
    places: Sequence[Place] = ()
    tier: Tier | None = None
    judges: Sequence[Seat] = ()
    is_area: bool = False
    """Its places fill the card, and need nothing around them."""
    lookups: int = MOST_LOOKUPS
    seat: Seat = field(init=False)
    refused: tuple[str, str] | None = None
    _asked: list[Place] = field(default_factory=list)
    _found: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        seats, role = self.library.run.state.seats, self.brief.role
        name = f"{role}-{sum(each.role == role for each in seats.values()) + 1}"
        self.seat = seats[name] = Seat(name, role, self.tier or ROLES[role], self.ref, "waiting")

    async def attempt(self, read: Reader[T]) -> T | None:
        """After its corrections each higher tier has one card, and then it gives up."""
        seat, corrections = self.seat, 0
        while True:
            unlike = tuple(dict.fromkeys(model for each in self.judges for model in each.models))
            dealt = await self.library.run.deal(seat, await self._card(), unlike)
            try:
                reply = read_reply(dealt.answer or "")
                if reply.is_lookup:
                    await self._look_up(reply)
                    continue
                result = await read(reply)
            except Refused as problem:
                dealt.refused = str(problem)
                self.refused = (dealt.answer or "", dealt.refused)
            else:
                seat.status, self.refused = "done", None
                return result
            if (corrections := corrections + 1) > MOST_CORRECTIONS:
                if seat.tier == TIERS[-1]:
                    seat.status = "failed"
                    return None
                seat.tier = TIERS[TIERS.index(seat.tier) + 1]

    async def insist(self, read: Reader[T]) -> T:
        """For an answer without which the run cannot go on."""
        run = self.library.run
        while (result := await self.attempt(read)) is None:
            text = english(
                "No model has given a usable answer for the seat %(seat)s. Try again with a stronger one, or stop.",
                seat=self.seat.name,
            )
            again, stop = english("Try again"), english("Stop")
            if await run.ask(Question(kind="hard_blocker", text=text, options=(again, stop), ref=self.ref)) == stop:
                await run.halt(english("No model gave a usable answer for the seat %(seat)s.", seat=self.seat.name))
        return result

    async def _card(self) -> str:
        places, run = [*self._asked, *self.places], self.library.run
        texts = await self.library.read(self.commit, (place.path for place in places))
        return card(
            self.seat.name,
            self.brief,
            goal=run.goal,
            told=run.told,
            context={**self.context, "Your look-ups so far (what you read is under The code)": "\n".join(self._found)},
            code=partial(excerpts, places, texts, widen=not self.is_area),
            most_context=12_000 if self.is_area else 36_000,
            lookups=self.lookups,
            refused=self.refused,
        )

    async def _look_up(self, reply: Reply) -> None:
        if not self.lookups:
            raise Refused("There are no look-ups left. Answer from what the card shows.")
        self.lookups -= 1
        library = self.library
        asked = [place_in(part.head) for part in reply.all("read")[:_MOST_ASKED]]
        asked = [Place(library.known(path), first or 1, last or _WHOLE_FILE) for path, first, last in asked]
        texts = await library.read(self.commit, (place.path for place in asked))
        sought = [_unquoted(part.head)[:200] for part in reply.all("search")[:_MOST_ASKED]]
        found = await library.search(self.commit, sought, _MOST_HITS)
        # A search with few hits is nearly always followed by reading them.
        near = [Place(hit.path, hit.line, hit.line + 20) for each in found.values() if len(each) < 3 for hit in each]
        self._asked[:0] = [*asked, *near]
        notes = [part.text for part in reply.all("why", "finding", "cause")]
        unread = [f"{p.path}: {library.withheld.get(p.path, 'no such file')}" for p in asked if p.path not in texts]
        self._found += [*(f"Your notes: {each}" for each in notes), *unread]
        self._found += [hits(text, each, is_all=len(each) < _MOST_HITS) for text, each in found.items()]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text.strip("`")
