"""The one way in which a door works on a chosen project. docs/lending.md says what each failure leads to.

A home's desks take turns at asking for work, so the daily cap is exact, and none reveals a verdict that another is
still committing. A desk is for one thread at a time.
"""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import httpx2

from apps.client import journal, settings, turns
from apps.client.contributor import Contributor, Work
from apps.client.courier import Courier, Outcome, kept
from apps.client.hand import Hand
from apps.client.home import Home
from apps.client.outbox import Outbox, Parcel
from apps.client.pocket import Pocket
from apps.client.projects import Chosen
from apps.client.replies import CARD, NUMBER, TEXT, expect, having, many, maybe, one_line, unexpected
from apps.client.rests import Rest, why_not
from apps.formats.files import Json
from apps.formats.text import legible
from apps.signing.client import Client, Failure
from apps.signing.keyring import Unusable
from apps.signing.statements import site_at
from apps.wording import _

__all__ = ["Desk", "Outcome", "Rest", "Task"]

GATE_SECONDS = 120.0
"""How long `submit` waits for a verdict."""

_LONGEST_REST = 3600
_STANDING = having(name=TEXT, nectar=NUMBER, shares=NUMBER, reputation=NUMBER, trophies=many(having(name=TEXT)))


class Task(NamedTuple):
    chosen: Chosen
    card: Json
    """As the API gives it: `id`, `role`, `cells`, `text` and more."""
    until: str | None
    """When the lease ends, in ISO 8601."""

    @property
    def is_turn(self) -> bool:
        """A council's, which is a Reviewer's work."""
        return type(self.card.get("council")) is int


class Desk:
    def __init__(self, home: Home, chosen: Chosen, *, model: str = "", tier: str | None = None, **options: Any) -> None:
        """`options` are those of `httpx2.Client`."""
        if not (found := home.keyring.find(chosen.site)):
            raise Unusable(_("This device has no key for %(site)s. Run “waggle join” again.", site=chosen.site))
        self.home, self.chosen, self.model, self.tier = home, chosen, model, tier
        self._at = f"projects/{chosen.slug}"
        site = f"work/{quote(site_at(chosen.site), safe='')}"
        self._hand, self._outbox = Hand(home, f"{site}/{chosen.slug}"), Outbox(home, f"{site}/{chosen.slug}")
        self._pocket = Pocket(home.path(f"{site}/sealed"))
        self.client = Client(found.key, chosen.site, **{"timeout": httpx2.Timeout(30, connect=5)} | options)
        self._courier = Courier(self.client, chosen.slug, self._hand, self._outbox, self._note)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._hand.let_go()
        self._courier.close()
        self.client.__exit__(*error)

    def next(self, roles: Collection[str] | None = None) -> Task | Rest:
        """`roles` can only narrow the settings. A card in hand comes back for a new chat, and is not counted again."""
        allowed = settings.load(self.home)
        wanted = [role for role in allowed.roles if roles is None or role in roles]
        with _plainly():
            if rest := self._send_kept():
                return rest
            with self.home.locked("turn"):
                found = None
                try:
                    found = self._next(allowed, wanted)
                    return found
                finally:
                    # Within the turn, or the next desk would think that this one has a card.
                    if not isinstance(found, Task):
                        self._hand.let_go()

    def submit(self, task: Task, text: str, model: str | None = None) -> Outcome:
        parcel = Parcel(task.card, legible(text), _name_of(self.model if model is None else model))
        if task.is_turn:
            return self._submit_turn(parcel)
        is_ours = self._hand.grasp()
        name = self._outbox.put(parcel)
        if not is_ours:
            return kept(_elsewhere().sentence)
        with _plainly():
            outcome = self._courier.deliver(name, GATE_SECONDS)
        if outcome.status not in ("unsent", "rejected"):
            self._hand.let_go()
        return outcome

    def give_back(self, task: Task) -> None:
        with _plainly():
            self.client.call("DELETE", self._lease_of(task))
        self._hand.empty()
        self._hand.let_go()
        self._note("returned", _("The card was given back."), card=task.card["id"])

    def renew(self, task: Task) -> Task:
        """A Failure whose code is `refused` means that the lease has ended. An answer may still be heard."""
        with _plainly():
            said = self.client.call("PUT", self._lease_of(task), {"card": task.card["id"]})
        self._hand.grasp()
        return task._replace(until=expect(self.client, having(until=maybe(TEXT)), said)["until"])

    def finish(self, seconds: float = 70) -> int:
        """Sends what is kept, and reveals what is sealed, which can take a minute. Gives how many are still sealed."""
        deadline = time.monotonic() + seconds
        with _plainly():
            try:
                self._send_kept()
            except (Failure, Unusable):
                # A verdict has a deadline. The answer stays, and its trouble is told at the next try.
                if not self._pocket.reveals:
                    raise
            self._hand.let_go()
            while self._pocket.reveals:
                with self.home.locked("turn"):
                    self._contributor().reveal()
                if not self._pocket.reveals or time.monotonic() >= deadline:
                    break
                time.sleep(2)
        return len(self._pocket.reveals)

    @property
    def has_sealed(self) -> bool:
        return bool(self._pocket.reveals)

    @property
    def has_kept(self) -> bool:
        return bool(self._outbox.names())

    def standing(self) -> Json:
        """As `GET me/nectar/` gives it: `nectar` in milligrams, `shares` in millionths, `reputation` and `trophies`."""
        with _plainly():
            return expect(self.client, _STANDING, self.client.call("GET", "me/nectar/"))

    def _lease_of(self, task: Task) -> str:
        return f"{turns.address_of(self.chosen.slug, task.card) if task.is_turn else self._at}/lease/"

    def _submit_turn(self, parcel: Parcel) -> Outcome:
        with _plainly():
            outcome = turns.answer_turn(self.client, self.chosen.slug, parcel.card, parcel.text, parcel.model)
        self._note("answer", outcome.sentence, status=outcome.status, role=parcel.card["role"], model=parcel.model)
        if outcome.status != "rejected":
            self._hand.empty()
            self._hand.let_go()
        return outcome

    def _contributor(self) -> Contributor:
        def hear(outcome: Json) -> None:
            self._note("verdict", outcome["sentence"], code=one_line(outcome["code"]))

        return Contributor(self.client, model=_name_of(self.model), pocket=self._pocket, hear=hear)

    def _next(self, allowed: settings.Settings, roles: list[str]) -> Task | Rest:
        contributor, is_ours = self._contributor(), self._hand.grasp()
        possible = [role for role in roles if is_ours or role == "guard"]
        if rest := why_not(self.home, self.chosen, allowed, roles) or (None if possible else _elsewhere()):
            contributor.reveal()
            if rest.code == "daily_cap" and is_ours and (task := self._unfinished(roles)):
                return task
            # Whoever waits as long as they are told must still reveal in time.
            return rest._replace(retry_after=min(rest.retry_after, 10)) if self._pocket.reveals else rest
        work = contributor.ask(project=self.chosen.slug, roles=possible, tier=self.tier, turns="reviewer" in possible)
        if work.reason:
            return self._rest(work.reason) if possible == roles else _elsewhere()
        if work.slug != self.chosen.slug or (work.card["role"] if work.card else "guard") not in possible:
            raise unexpected(self.client)
        return self._take(work) if work.card else self._guard(contributor, work)

    def _rest(self, reason: Json) -> Rest:
        seconds = max(1, min(reason["retry_after"], 10 if self._pocket.reveals else _LONGEST_REST))
        return Rest(one_line(reason["code"]), one_line(reason["sentence"]), seconds)

    def _unfinished(self, roles: list[str]) -> Task | None:
        """Looking at a card takes none."""
        if self._hand.is_empty:
            return None
        card = expect(self.client, maybe(CARD), self.client.call("GET", f"{self._at}/card/"))
        if card and card["role"] in roles and self._hand.continues(card):
            return self._take(Work(self.chosen.slug, card, None, None))
        return None

    def _take(self, work: Work) -> Task:
        card = work.card
        if not self._hand.continues(card):
            self._note(journal.TASK, _("A card was taken."), role=card["role"], card=card["id"])
        self._hand.hold(card, {})
        return Task(self.chosen, card, work.until and one_line(work.until))

    def _guard(self, contributor: Contributor, work: Work) -> Rest:
        sentence = _("Someone else's Bee was tested on this computer, and the verdict was sealed.")
        self._note(journal.TASK, _("A guard's seat was taken."), role="guard")
        try:
            contributor.do(work)
        except Failure as failure:
            if failure.code != "refused":
                raise
            sentence = one_line(str(failure))
        return Rest("guarded", sentence, 0)

    def _send_kept(self) -> Rest | None:
        if not (self._outbox.names() and self._hand.grasp()):
            return None
        try:
            outcomes = (self._courier.deliver(name, 0) for name in self._outbox.names())
            waiting = next((each for each in outcomes if each.status == "kept"), None)
        finally:
            self._hand.let_go()
        if waiting:
            with suppress(Failure), self.home.locked("turn"):
                self._contributor().reveal()
        return Rest("kept", waiting.sentence, 30) if waiting else None

    def _note(self, kind: str, sentence: str, **facts: object) -> None:
        journal.note(
            self.home, kind, site=self.chosen.site, project=self.chosen.slug, sentence=one_line(sentence), **facts
        )


@contextmanager
def _plainly() -> Iterator[None]:
    """A failure's text may be the site's."""
    try:
        yield
    except Failure as failure:
        raise Failure(str(failure.code), one_line(str(failure))) from None


def _name_of(model: str) -> str:
    return one_line(model).strip()[:80].strip()


def _elsewhere() -> Rest:
    return Rest("elsewhere", _("Another agent or bee on this computer has this project's card. Ask again later."), 15)
