"""Seeded random trials: Honey that a browser could send, in the states that the examples reached."""

from collections.abc import Iterator
from random import Random

from apps.formats.capabilities.base import is_supplied
from apps.formats.files import Json
from apps.gate.dances.instances import browser_segments
from apps.gate.dances.rehearsal import Rehearsal
from apps.gate.dances.trials import Trial
from apps.gate.inputs import InputMaker
from apps.runtime.storage import MemoryStorage
from apps.runtime.values import token

TRIALS_FOR_A_TYPE = 25
_STRANGERS = [
    {"id": "a-visitor", "name": "", "role": "visitor"},
    {"id": "a-newcomer", "name": "Sam", "role": "signedIn"},
    {"id": "the-owner", "name": "Owner", "role": "owner"},
]


def fits(rehearsal: Rehearsal, honey: Json) -> bool:
    return not rehearsal.program.guest.call("check", type=honey["type"], payloads=[honey["payload"]])["errors"][0]


class TrialMaker:
    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal, self._app = rehearsal, rehearsal.app
        self._moments = [(take, turn) for take in rehearsal.takes for turn in range(1, len(take.states))]
        self._sent: dict[str, list[Trial]] = {}
        self._heard: dict[str, list[Trial]] = {}
        for take in rehearsal.takes:
            for turn, (now, envelope, _commit) in enumerate(take.turns):
                if envelope:
                    trial = Trial(take, envelope.user, envelope.honey, now, 0, turn)
                    self._sent.setdefault(envelope.honey["type"], []).append(trial)
            for segment in (segment for segment in browser_segments(self._app, take) if segment.honey):
                trial = Trial(take, segment.given["user"], segment.honey, segment.given["now"], 0, tab=segment.given)
                self._heard.setdefault(segment.honey["type"], []).append(trial)

    def series(self) -> list[Iterator[Trial]]:
        """One for each way in. A Dance that only other Dances set off is reached through them, as it is in use."""
        program = self._rehearsal.program
        types = [dance["input"] for dance in program.dances.values() if "input" in dance and "startedBy" in dance]
        types += sorted(honey for honey, waits in program.waits.items() if any(wait.sender for wait in waits))
        types = [honey for honey in dict.fromkeys(types) if not is_supplied(honey)]
        types += filter(program.takes, ["__Joined__", "__Left__"])
        series = [self._for_server(honey) for honey in types] if self._moments else []
        series += [self._for_browser(honey, heard) for honey, heard in self._heard.items()]
        return series + ([self._for_schedules()] if any("schedule" in each for each in program.dances.values()) else [])

    def _for_schedules(self) -> Iterator[Trial]:
        for take in self._rehearsal.takes[-TRIALS_FOR_A_TYPE:]:
            yield Trial(take, None, None, take.played.world.now, 0, len(take.turns))

    def _for_server(self, honey: str) -> Iterator[Trial]:
        random, sent = Random(honey), self._sent.get(honey, [])
        maker = InputMaker(self._app.schemas, [each.honey["payload"] for each in sent], honey)

        def candidate() -> Trial:
            if sent and random.random() < 0.6:
                model = random.choice(sent)
                # Its own moment, or a later one, in which the records that it names may have changed.
                take, turn = model.take, random.choice([model.turn, random.randint(model.turn, len(model.take.turns))])
                user, payload = model.user, model.honey["payload"]
            else:
                take, turn = random.choice(self._moments)
                user, payload = None, random.choice(sent).honey["payload"] if sent else None
            people = [person.user for person in take.played.world.people.values()]
            if user is None or random.random() < 0.4:
                user = random.choice(people * 3 + _STRANGERS)
            if payload is None or random.random() < 0.5:
                payload = maker.next(self._app.schemas[honey])
            if isinstance(payload, dict) and payload and random.random() < 0.5:
                payload = _with_real_value(payload, take.states[turn], random)
            now = take.turns[turn].now if turn < len(take.turns) else take.played.world.now
            return Trial(take, user, {"type": honey, "payload": payload}, now, random.getrandbits(32), turn)

        return self._chosen(candidate() for _attempt in range(TRIALS_FOR_A_TYPE * 4))

    def _for_browser(self, honey: str, heard: list[Trial]) -> Iterator[Trial]:
        """A screen offers a control only in some page states, so these stay as they were. Only its Honey is varied."""
        random = Random(honey)
        maker = InputMaker(self._app.schemas, [each.honey["payload"] for each in heard], honey)
        if honey not in self._app.all("bee")[self._app.config["screen"]]:
            return self._chosen(iter(heard))
        schema = self._app.schemas[honey]
        return self._chosen(random.choice(heard).carrying(maker.next(schema)) for _try in range(TRIALS_FOR_A_TYPE * 4))

    def _chosen(self, candidates: Iterator[Trial]) -> Iterator[Trial]:
        seen: set[str] = set()
        for trial in candidates:
            key = token([trial.take.name, trial.turn, trial.user, trial.honey, trial.tab])
            if key not in seen and fits(self._rehearsal, trial.honey):
                seen.add(key)
                yield trial
            if len(seen) == TRIALS_FOR_A_TYPE:
                return


def _with_real_value(payload: dict[str, Json], state: MemoryStorage, random: Random) -> Json:
    """One text becomes the id of a record, or what a record holds under the same name."""
    name = random.choice(list(payload))
    records = [row.data for rows in state.rows.values() for row in rows.values()]
    namesakes = [record[name] for record in records if name in record]
    ids = [record["id"] for record in records] if isinstance(payload[name], str) else []
    values = random.choice([namesakes, namesakes, ids]) or ids
    return payload | {name: random.choice(values)} if values else payload
