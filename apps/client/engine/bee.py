"""Works on the chosen projects in turn, until it is stopped. It takes a card only if some model could answer it."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

from apps.client import journal, projects
from apps.client.desk import Desk, Rest, Task
from apps.client.engine import discovery
from apps.client.engine.answering import Answering, Around, size_of
from apps.client.engine.calls import Request
from apps.client.engine.pool import Pool
from apps.client.engine.sources import TIERS
from apps.client.projects import Chosen
from apps.client.replies import TEXT, expect, having, many, maybe, one_line
from apps.signing.client import Failure
from apps.signing.keyring import Unusable
from apps.wording import _

USUAL_CARD = 16_000
"""In bytes. A card's size is known only once it is taken, and giving it back is a strike."""

_REFRESH_SECONDS, _REVEAL_SECONDS = 3600, 10
_FIRST_SECONDS, _LONGEST_WITHOUT_SITE, _LONGEST_WITHOUT_CARDS = 5, 60, 3600
_PROJECT = having(allowed_models=maybe(having(kinds=many(TEXT), names=many(TEXT))))


@dataclass
class _Place:
    """What the bee remembers of a project."""

    chosen: Chosen
    due: float = 0
    reveal_at: float = 0
    failures: int = 0
    cards_returned: int = 0
    cards_from: float = 0
    card_size: int = USUAL_CARD
    resting: str = ""
    lacking: str = ""


def _with_advice(rest: Rest) -> str:
    if rest.code != "stronger_model":
        return rest.sentence
    advice = _("If yours is stronger than “waggle engine” shows, add it again with --tier standard or --tier frontier.")
    return f"{rest.sentence} {advice}"


class Bee:
    def __init__(self, pool: Pool, say: Callable[[str], None], only: Chosen | None = None) -> None:
        self.is_stopping = False
        """Set it, from any thread or a signal's handler, to end the run once the answer being written is handed in."""
        self._pool, self._home, self._say, self._only = pool, pool.home, say, only
        self._places: dict[tuple[str, str], _Place] = {}
        self._refresh_at = 0.0

    def run(self) -> None:
        trouble = ""
        while not self.is_stopping:
            try:
                now = "" if self.visit_all() else _("No project is chosen. Run “waggle join” with a project's link.")
            except Unusable as error:
                now = str(error)
            if now and now != trouble:
                self._say(now)
            trouble = now
            time.sleep(0.2)
        self.finish()

    def visit_all(self) -> bool:
        """Gives each project that is due one turn. False if none is chosen."""
        if time.monotonic() >= self._refresh_at:
            discovery.refresh(self._home)
            self._refresh_at = time.monotonic() + _REFRESH_SECONDS
        for one in (chosen := self._chosen()):
            place = self._places.setdefault((one.site, one.slug), _Place(one))
            if time.monotonic() >= place.due and not self.is_stopping:
                place.due = self._visit(one, place)
        return bool(chosen)

    def _visit(self, one: Chosen, place: _Place) -> float:
        """Gives the time of the next visit."""
        try:
            with Desk(self._home, one) as desk:
                seconds = self._turn(desk, place)
        except (Failure, Unusable) as error:
            self._rest(one, place, str(error), str(error))
            self._reveal()
            place.failures += 1
            seconds = _back_off(place.failures, _LONGEST_WITHOUT_SITE)
        else:
            place.failures = 0
        return time.monotonic() + seconds

    def finish(self) -> None:
        """Sends kept answers and reveals sealed verdicts."""
        for one in self._chosen():
            try:
                with Desk(self._home, one) as desk, self._telling(one):
                    if desk.finish(0):
                        self._tell(one, _("Waiting to reveal a sealed verdict, which takes a minute at most."))
                        if desk.finish():
                            self._tell(one, _("A verdict is still sealed. Run “waggle bee” again soon to reveal it."))
            except (Failure, Unusable) as error:
                self._tell(one, _("%(cause)s What is unsent is kept for the next run.", cause=error))

    def _chosen(self) -> list[Chosen]:
        return [one for one in projects.chosen(self._home) if not self._only or one.is_same(self._only)]

    def _turn(self, desk: Desk, place: _Place) -> float:
        """Gives the seconds until the next."""
        one = desk.chosen
        # Asked each time, since the owner may change it, or make the project private.
        allowed = expect(desk.client, _PROJECT, desk.client.call("GET", f"projects/{one.slug}/"))["allowed_models"]
        able = self._pool.candidates(Request(place.card_size, allowed=allowed))
        lacking = "" if able else self._lack(place, allowed)
        if lacking and lacking != place.lacking:
            self._tell(one, _("%(cause)s Until then this bee only guards, which needs no AI.", cause=lacking))
        place.lacking = lacking
        takes_cards = able and not self._pool.is_personal_first and time.monotonic() >= place.cards_from
        desk.tier = max((each.model.tier for each in able), key=TIERS.index, default=None)
        with self._telling(one):
            found = desk.next(None if takes_cards else ["guard"])
        if isinstance(found, Rest):
            if found.code == "guarded":
                place.reveal_at = 0
            if takes_cards or found.code not in ("no_roles", "other_roles"):
                self._rest(one, place, found.code, _with_advice(found))
            return found.retry_after if takes_cards else min(found.retry_after, 15)
        place.resting = ""
        self._answer(desk, found, place, allowed)
        return 0

    def _answer(self, desk: Desk, task: Task, place: _Place, allowed: Any) -> None:
        one, size = desk.chosen, size_of(task.card["text"])
        self._tell(one, _("Took card %(card)s, as %(role)s.", card=task.card["id"], role=task.card["role"]))
        # If this card is too large, no other is taken here until a model could take it.
        if not self._pool.candidates(Request(size, allowed=allowed)):
            place.card_size = max(place.card_size, size)
        around = Around(partial(self._tell, one), lambda: self.is_stopping, self._reveal)
        if Answering(desk, task, self._pool, allowed, around).run():
            place.cards_returned = 0
        else:
            place.cards_returned += 1
            place.cards_from = time.monotonic() + _back_off(place.cards_returned, _LONGEST_WITHOUT_CARDS)

    def _reveal(self) -> None:
        """A verdict is due sooner than a slow model answers."""
        for place in self._places.values():
            if time.monotonic() >= place.reveal_at:
                place.reveal_at = time.monotonic() + _REVEAL_SECONDS
                with suppress(Failure, Unusable), Desk(self._home, place.chosen) as desk, self._telling(place.chosen):
                    if not desk.finish(0):
                        place.reveal_at = math.inf

    def _lack(self, place: _Place, allowed: Any) -> str:
        if not self._pool.lent():
            return _("You lend no AI. Add one with “waggle engine add”.")
        if not self._pool.suited(Request(0, allowed=allowed)):
            return _("This project allows none of your models. “waggle engine” lists them; ask its owner.")
        if not self._pool.suited(Request(place.card_size, allowed=allowed)):
            return _("Its cards are too long for your models. Add one with a larger --context.")
        return _("No model has quota or budget left for the swarm. “waggle engine” shows what is left.")

    def _rest(self, one: Chosen, place: _Place, code: str, sentence: str) -> None:
        if code == "guarded" or code != place.resting:
            self._tell(one, sentence)
        place.resting = code

    def _tell(self, one: Chosen, sentence: str) -> None:
        self._say(one_line(f"{one.slug}: {sentence}"))

    @contextmanager
    def _telling(self, one: Chosen) -> Iterator[None]:
        """What a desk does by itself, it tells only the journal."""
        last = journal.latest(self._home, 1)
        yield
        for entry in reversed(list(takewhile(lambda each: each not in last, journal.latest(self._home, 50)))):
            if entry["kind"] in ("verdict", "answer") and entry.get("project") == one.slug:
                self._tell(one, entry.get("sentence", ""))


def _back_off(times: int, longest: int) -> float:
    return min(_FIRST_SECONDS << min(times - 1, 10), longest)
