"""One process's way into one Hive. It counts the sockets, rations their Honey, and stores it in groups.

Whatever arrives during one write goes into the next, so a busy Hive pays for one commit and one hint for many Honey.
A quota refuses a Honey only before it is stored, and never one that was stored earlier and is being sent again.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

from django.db import IntegrityError

from apps.formats.files import Json
from apps.hives import inbox, incidents
from apps.hives.commits import now_ms
from apps.hives.database import in_database
from apps.hives.incidents import Kind
from apps.hives.models import Hive
from apps.hives.quotas import Meter, instruction_meter, quotas
from apps.runtime.hive import Envelope
from apps.wording import english
from config.outages import is_outage

logger = logging.getLogger(__name__)

# A Hive may take this many seconds' worth of Honey at once.
BURST_SECONDS = 10
_LOOK_EVERY_SECONDS = 1
_LARGEST_GROUP = 500
# A tab that is hung up on comes back at once, so this is the time between its tries.
_OUTAGE_PAUSE_SECONDS = 2


class Sender(Protocol):
    async def tell(self, message: Json) -> None: ...

    async def hang_up(self) -> None:
        """Its tab will reconnect, and send again whatever had no reply."""


class Offer(NamedTuple):
    envelope: Envelope
    sender: Sender
    in_time: bool


_intakes: dict[int, "Intake"] = {}


def intake_for(hive: Hive) -> "Intake":
    if hive.id not in _intakes:
        _intakes[hive.id] = Intake(hive)
    return _intakes[hive.id]


class Intake:
    """Call it from the event loop, with the project in scope."""

    def __init__(self, hive: Hive) -> None:
        self._hive = hive
        self._sockets = 0
        self._rate = Meter(quotas().honey_a_second * BURST_SECONDS, BURST_SECONDS)
        self._offers: list[Offer] = []
        self._writer: asyncio.Task[None] | None = None
        self._retirement: asyncio.TimerHandle | None = None
        self._space, self._resting, self._looked = 0, False, float("-inf")

    async def enter(self) -> bool:
        """Whether there is room for another socket. If there is, `leave` must follow."""
        if self._sockets >= quotas().sockets:
            await in_database(incidents.note, self._hive, Kind.SOCKETS)
            return False
        self._sockets += 1
        if self._retirement:
            self._retirement.cancel()
        return True

    def leave(self) -> None:
        self._sockets -= 1
        if not self._sockets:
            # Forgetting it at once would give a fresh burst to anyone who reconnects.
            self._retirement = asyncio.get_running_loop().call_later(BURST_SECONDS, _intakes.pop, self._hive.id, None)

    def offer(self, envelope: Envelope, sender: Sender) -> bool:
        """Returns whether it came within the Hive's rate. Either way it is stored or answered, in order."""
        in_time = self._rate.take(time.monotonic())
        self._offers.append(Offer(envelope, sender, in_time))
        if self._writer is None:
            self._writer = asyncio.create_task(self._write())
        return in_time

    async def _write(self) -> None:
        try:
            while group := self._offers[:_LARGEST_GROUP]:
                answers = await in_database(self._store, group)
                del self._offers[: len(group)]
                for sender, message in answers:
                    await sender.tell(message)
        except Exception as error:
            # These two mean that the Hive has just been deleted, or replaced by a new preview.
            if not isinstance(error, Hive.DoesNotExist | IntegrityError):
                logger.exception("Hive %s could not store Honey", self._hive.id)
            if is_outage(error):
                await self._explain_outage()
            # Storing later Honey would put it ahead of what these tabs send again.
            for sender in dict.fromkeys(offer.sender for offer in self._offers):
                await sender.hang_up()
        finally:
            self._offers, self._writer = [], None

    async def _explain_outage(self) -> None:
        message = english("This site cannot save anything just now. Keep this page open, and it will keep trying.")
        for sender in dict.fromkeys(offer.sender for offer in self._offers):
            await sender.tell({"kind": "notice", "message": message})
        await asyncio.sleep(_OUTAGE_PAUSE_SECONDS)

    def _store(self, group: list[Offer]) -> list[tuple[Sender, Json]]:
        if len(group) > self._space or time.monotonic() - self._looked > _LOOK_EVERY_SECONDS:
            self._look()
        if len(group) > self._space or not all(offer.in_time for offer in group):
            group = self._not_yet_stored(group)
        timely = [offer for offer in group if offer.in_time]
        taken, overflow = timely[: self._space], timely[self._space :]
        if taken:
            inbox.post(self._hive, *(offer.envelope for offer in taken))
            self._space -= len(taken)
        answers = self._refuse([offer for offer in group if not offer.in_time], Kind.HONEY_A_SECOND, _too_fast)
        answers += self._refuse(overflow, Kind.WAITING_HONEY, _too_far_behind)
        if self._resting:
            message = english(
                "This app has used its share of the server for now. What you did is saved, and will follow."
            )
            senders = dict.fromkeys(offer.sender for offer in taken)
            answers += [(sender, {"kind": "notice", "message": message}) for sender in senders]
        return answers

    def _look(self) -> None:
        """Between looks it counts down, so that most Honey costs no query but its own."""
        paid_until = Hive.objects.filter(id=self._hive.id).values_list("paid_until", flat=True).get()
        # A Hive that keeps working at the edge of its share is between rests for only a moment.
        self._resting = instruction_meter(paid_until).rest(now_ms() - _LOOK_EVERY_SECONDS * 1000) > 0
        self._space = max(0, quotas().waiting_honey - inbox.backlog(self._hive))
        self._looked = time.monotonic()

    def _not_yet_stored(self, group: list[Offer]) -> list[Offer]:
        """One offer for each. A tab that has reconnected may have two in a group, and hears only of the later."""
        posted = inbox.already_posted(self._hive, [offer.envelope for offer in group])
        fresh: dict[str, Offer] = {}
        for offer in group:
            if (key := inbox.key_of(offer.envelope)) not in posted:
                fresh[key] = offer._replace(in_time=offer.in_time or fresh.get(key, offer).in_time)
        return list(fresh.values())

    def _refuse(self, offers: list[Offer], kind: Kind, reason: Callable[[], str]) -> list[tuple[Sender, Json]]:
        if offers:
            incidents.note(self._hive, kind)
        return [(offer.sender, {"kind": "reply", "id": offer.envelope.reply_id, "error": reason()}) for offer in offers]


def _too_fast() -> str:
    return english("This app is being sent more than it may take, so that was not done. Try again in a moment.")


def _too_far_behind() -> str:
    return english("This app has too much still to do, so that was not done. Try again in a minute.")
