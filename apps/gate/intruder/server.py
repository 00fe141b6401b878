"""The app's real server side, run on a moment without changing it, within one budget for the whole check."""

import copy
from random import Random

from apps.formats.capabilities.base import is_supplied
from apps.formats.files import Json
from apps.gate.intruder.moments import Moment
from apps.runtime.access import EVERYTHING, Grant, resolve, rules_for
from apps.runtime.envelope import Envelope
from apps.runtime.feeds import LiveFeed, query_for
from apps.runtime.hive import Hive
from apps.runtime.program import Program
from apps.runtime.storage import Commit, to_tab

TAB = "forged"
MOST_WORK = 2_000_000_000
"""In guest instructions. Work in Python is charged at about what it costs beside them."""
_WORK_A_HONEY = 500_000
_WORK_A_FEED = 50_000
_WORK_A_RECORD = 10_000


class Exhausted(Exception):
    pass


class Server:
    def __init__(self, program: Program) -> None:
        # A Dance that keeps no log must still say here which steps it ran. The guest is shared.
        self.program = copy.copy(program)
        self.program.guest = program.guest
        self.program.dances = {
            name: dance | {"log": "none" if is_supplied(name) else "summary"} for name, dance in program.dances.items()
        }
        self.feeds: dict[str, Json] = program.bundle["feeds"]
        self.access: dict[str, Json] = program.bundle["access"]
        self.attempts = 0
        self._work = 0

    def _charge(self, work: int, records: int) -> None:
        self._work += work + _WORK_A_RECORD * records
        if self._work > MOST_WORK:
            raise Exhausted
        self.attempts += 1

    def _hive(self, moment: Moment) -> Hive:
        self._charge(_WORK_A_HONEY, sum(map(len, moment.storage.rows.values())))
        # Every attempt on one moment draws the same ids, so that their results can be compared.
        counter = moment.storage.counter
        return Hive(self.program, moment.storage, counter=counter, entropy=Random(f"intruder {counter}").randbytes)

    def send(self, moment: Moment, user: Json, honey: Json) -> Commit:
        hive = self._hive(moment)
        hive.deliver(Envelope(honey, user, to_tab(user["id"], TAB), 1), moment.now)
        self._work += hive.instructions
        return hive.commit()

    def wake(self, moment: Moment) -> Commit:
        hive = self._hive(moment)
        hive.wake(moment.now, 1)
        self._work += hive.instructions
        return hive.commit()

    def grant(self, moment: Moment, user: Json, collection: str, act: str) -> Grant:
        return resolve(rules_for(self.access[collection], act), user, moment.storage)

    def watch(self, moment: Moment, user: Json, name: str, page: Json, *, by_the_rules: bool = False) -> list[Json]:
        """What a feed sends, or what it would send if it did not skip the rules."""
        spec = self.feeds[name]
        self._charge(_WORK_A_FEED, len(moment.storage.rows.get(spec["collection"], ())))
        skips = "as" in spec and not by_the_rules
        grant = EVERYTHING if skips else self.grant(moment, user, spec["collection"], "read")
        feed = LiveFeed(spec, query_for(spec, {"user": user, "page": page, "now": moment.now}), grant)
        feed.load(moment.storage)
        feed.take_patch()
        return feed.shown
