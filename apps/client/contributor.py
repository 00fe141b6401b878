"""A contributor's loop: ask for work, then answer the card or guard the seat. The caller sets the pace.

The site remembers what they hold, and gives it back when they ask again: after a rejected answer, as a card that says
what was wrong. So only sealed verdicts are kept here, and after any Failure the next step is to ask again.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from apps.client.pocket import Pocket
from apps.client.replies import CARD, NUMBER, TEXT, TOKEN, expect, having, many, maybe, unexpected
from apps.formats.files import Json
from apps.gate.jobs import run_job
from apps.signing.client import Client, Failure
from apps.trust.sealing import seal
from apps.wording import _

_MOST_REVEALS = 20
_OUTCOMES = many(having(seat=TEXT, code=TEXT, sentence=TEXT))
_WORK = having(
    project=maybe(having(slug=TEXT)),
    card=maybe(CARD),
    seat=maybe(having(token=TOKEN, project=TEXT, job={})),
    reason=maybe(having(code=TEXT, sentence=TEXT, retry_after=NUMBER)),
    until=maybe(TEXT),
    outcomes=_OUTCOMES,
)


class Work(NamedTuple):
    """As the API gave them. It has exactly one of `card`, `seat` and `reason`."""

    slug: str | None
    card: Json
    seat: Json
    reason: Json
    until: str | None = None


class Contributor:
    def __init__(
        self,
        client: Client,
        *,
        write: Callable[[Work], str | None] = lambda _work: None,
        model: str = "",
        judge: Callable[[Json], Json] = run_job,
        pocket: Pocket | None = None,
        hear: Callable[[Json], None] = lambda _outcome: None,
    ) -> None:
        """`write` answers a card, or gives None to hand it back. `hear` is told how each revealed verdict ended."""
        self.client, self.pocket = client, pocket or Pocket()
        self._write, self._model, self._judge, self._hear = write, model, judge, hear

    def ask(
        self, *, project: str | None = None, roles: Collection[str] = (), tier: str | None = None, turns: bool = False
    ) -> Work:
        """By default, for anything anywhere. The same request reveals what can be revealed.

        With `turns`, the card may be a council's turn, which only a desk can hand in.
        """
        reveals = self.pocket.reveals[:_MOST_REVEALS]
        wish = {"project": project, "roles": list(roles), "tier": tier, "model": self._model, "reveals": reveals}
        sent = {name: value for name, value in {**wish, "turns": turns}.items() if value}
        said = self.client.call("POST", "work/", sent)
        self._settle(expect(self.client, _WORK, said)["outcomes"])
        if turns and said.get("turn") and not said["card"]:
            turn = expect(self.client, having(id=NUMBER, council=NUMBER, text=TEXT), said["turn"])
            # A hand tells tasks apart by their cells, and no cell has such an id.
            said["card"] = turn | {"role": "reviewer", "cells": [-turn["id"]]}
        if sum(bool(said[each]) for each in ("card", "seat", "reason")) != 1:
            raise unexpected(self.client)
        slug = said["project"] and said["project"]["slug"]
        return Work(slug, said["card"], said["seat"], said["reason"], said["until"])

    def do(self, work: Work) -> None:
        if work.seat:
            self._guard(work.seat)
        elif work.card and work.slug:
            if (text := self._write(work)) is None:
                self.client.call("DELETE", f"projects/{work.slug}/lease/")
            else:
                self.client.hand_in(work.slug, work.card, text, self._model)

    def reveal(self) -> None:
        """For someone who asks for no more work. Repeat it until the pocket is empty, which takes a minute at most."""
        if reveals := self.pocket.reveals[:_MOST_REVEALS]:
            said = self.client.call("POST", "reveals/", {"reveals": reveals})
            self._settle(expect(self.client, having(outcomes=_OUTCOMES), said)["outcomes"])

    def _guard(self, seat: Json) -> None:
        try:
            sealed = seal(self.client.key, self.client.site, seat, self._judge(seat["job"]))
        except Exception as error:
            # The job is the site's, and may be anything. The seat would otherwise come back at every request.
            self.client.call("DELETE", f"seats/{seat['token']}/")
            message = _("A guard's job could not be run here, and was given back. If it happens again, update Waggle.")
            raise Failure("bad_job", message) from error
        # Before the commitment, whose reply may be lost. If it never arrives, the site will call the reveal unknown.
        self.pocket.put(sealed.reveal)
        self.client.call("PUT", f"seats/{seat['token']}/", sealed.commit)

    def _settle(self, outcomes: list[Json]) -> None:
        ended = [outcome for outcome in outcomes if outcome["code"] != "sealed"]
        self.pocket.drop(outcome["seat"] for outcome in ended)
        for outcome in ended:
            self._hear(outcome)
