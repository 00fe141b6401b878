"""A team, as a kind of run."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from celery import current_app
from django.db import transaction

from apps.councils.drivers import Driver
from apps.deliberation.journal import Entry, Step, Turn
from apps.deliberation.teams.cards import card
from apps.deliberation.teams.team import MISREAD, TOOL, Team
from apps.deliberation.web import searches
from apps.wording import in_english

KIND = "team"


class TeamDriver(Driver):
    """`Team` is driven as `Council` is, and is not one: hence `Any`."""

    answer_tokens = 8000

    def resume(self, journal: Iterable[Entry]) -> Any:
        return Team(journal)

    def step(self, council: Any) -> Step:
        step: Step = council.step()
        if any(each.data["want"] == TOOL for each in step.requests):
            transaction.on_commit(partial(current_app.send_task, "councils.call_tools", [self.run.id]))
        return step

    def keep(self, fresh: Sequence[Entry]) -> None:
        """A team has no memories."""

    def card(self, council: Any, turn: Turn) -> str:
        return card(council, turn)

    def may_sit(self, council: Any, seat: str, model: str) -> bool:
        """An expert searches only through its tool."""
        return not searches(model)

    def hear(self, council: Any, turn: Turn, reply: str) -> str:
        with in_english():
            heard: Entry = council.hear(turn, reply)
        return heard.text if heard.kind == MISREAD else ""

    def decide(self, council: Any, request: Entry, person: str, *, approved: bool, reason: str, scope: str) -> None:
        council.resolve(request.seq, person, reason, approved=approved)
