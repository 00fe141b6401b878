"""Guests who work through the signed API like anyone else. Only to choose where to ask do they read the database."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac

from apps.accounts.models import User
from apps.cells.models import Cell, Role
from apps.chance.rules import GUARD
from apps.cli.scripted.replays import KEPT_FOR_VISITORS, Replay
from apps.client.contributor import Contributor, Work
from apps.client.pocket import Pocket
from apps.guards.seats import open_results
from apps.projects.scope import in_projects
from apps.signing.client import Client
from apps.signing.keys import PrivateKey

MODEL = "Recorded answers"
TRADES = (Role.SCOUT, Role.ARCHITECT, *[Role.TESTER] * 2, *[Role.BUILDER] * 3, *[Role.REVIEWER] * 2, *[None] * 7)
"""Each has one role, so none is ever barred from a cell, and all guard. Seven newcomers must approve a Bee, and a third
of those who sit on it get a trap instead, so it takes this many."""

_SECONDS = {"card": 5, "answer": 4, "seat": 10, "nothing": 6}
_LOOPBACK = "127.0.0.1"


class Script:
    def __init__(self, number: int, url: str, **options: Any) -> None:
        """Its key follows from the site's secret, so it is the same guest after a restart. `options` are Client's."""
        seed = salted_hmac("demo.scripts", str(number), algorithm="sha256").digest()
        client = Client(PrivateKey(seed), url, **options)
        pocket = Pocket(settings.DATA_DIR / "scripts" / f"{client.key.id}.json")
        self._contributor = Contributor(client, write=self._write, model=MODEL, pocket=pocket)
        self._trade = TRADES[number]
        self._in_hand: Work | None = None
        self._replays: Sequence[Replay] = ()
        self.person = User.objects.get(username=client.start_as_guest("The demo's script"))
        if self.person.username.startswith("guest-"):
            self.person.username = self.person.username.replace("guest", "script", 1)
            self.person.save(update_fields=["username", "folded_name"])

    def turn(self, replays: Sequence[Replay]) -> int:
        """Does one thing, and gives the seconds to wait. It keeps a card for a turn, so that the comb shows it."""
        self._replays, work, self._in_hand = replays, self._in_hand, None
        if work:
            self._contributor.do(work)
            return _SECONDS["answer"]
        if not (work := self._ask()):
            return _SECONDS["nothing"]
        if work.card:
            self._in_hand = work
            return _SECONDS["card"]
        self._contributor.do(work)
        return _SECONDS["seat"]

    def rest(self) -> int:
        """A turn in which it finishes what it has begun, and takes nothing new."""
        if self._in_hand:
            return self.turn(self._replays)
        self._contributor.reveal()
        return _SECONDS["nothing"]

    def _ask(self) -> Work | None:
        """In the oldest library that has something for it."""
        guarded = set(open_results(self.person, _LOOPBACK).values_list("project", flat=True))
        for replay in self._replays:
            roles = [GUARD] if replay.project.id in guarded else []
            spare = KEPT_FOR_VISITORS if replay is self._replays[-1] else 0
            if self._trade and self._trade in {cell.role for cell in replay.cells_for(self.person.pk, spare=spare)}:
                roles.append(self._trade.value)
            if roles and not (work := self._contributor.ask(project=replay.project.slug, roles=roles)).reason:
                return work
        self._contributor.reveal()
        return None

    def _write(self, work: Work) -> str | None:
        for replay in (each for each in self._replays if each.project.slug == work.slug):
            with in_projects(replay.project.id):
                return replay.answer_for(Cell.objects.get(id__in=work.card["cells"]))
        return None
