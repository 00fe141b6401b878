"""Writes a scenario for each distinct path that the examples take through a Dance.

Bees and store steps are mocked with what they gave, so a scenario needs neither their code nor the example's records.
Each is run before it is kept.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from apps.formats.app import App, Step
from apps.formats.files import MAX_FILE_BYTES, Json
from apps.formats.shapes import misfits
from apps.formats.system_bees import is_store_step
from apps.gate.dances.instances import Instance, instances_in
from apps.gate.dances.metering import Exhausted, Pool
from apps.gate.dances.rehearsal import Rehearsal, steps_by_place
from apps.gate.results import Check
from apps.gate.scenarios import perform
from apps.wording import _

_MOST_PATHS = 20
_MOST_WORK = 30_000
# No app has this type, so the kernel lets any result of a store step through under it.
_STORE_RESULT = "StoreResult"


@dataclass
class Recording:
    app: App
    dance: str
    scenarios: list[Json] = field(default_factory=list)
    left_out: int = 0
    """Paths that no scenario could express, or that there was no room for."""

    @property
    def path(self) -> str:
        return f"dances/{self.dance}.test.dance.json"

    def suite(self, *more: Json) -> Json:
        """The app's own file with the new scenarios added, so that writing it back loses nothing."""
        written = self.app.all("scenarios").get(self.dance, {"forDance": self.dance, "scenarios": []})
        new = [each for each in [*self.scenarios, *more] if each not in written["scenarios"]]
        return written | {"scenarios": written["scenarios"] + new}

    @property
    def text(self) -> str:
        return _text_of(self.suite())

    def has_room_for(self, scenario: Json) -> bool:
        if self.dance in self.app.all("scenarios") and self.app.subject_of(self.dance) != self.dance:
            return False
        suite = self.suite(scenario)
        return len(_text_of(suite).encode()) <= MAX_FILE_BYTES and not any(misfits("scenarios", suite))

    def check(self) -> Check:
        message = _("Scenarios recorded from the examples: %(n)s.", n=len(self.scenarios))
        if self.left_out:
            message += " " + _("Paths left out, which no scenario could repeat: %(n)s.", n=self.left_out)
        facts: Json = {"recorded": len(self.scenarios), "left_out": self.left_out}
        return Check(
            "scenario", self.dance, True, message, facts=facts | ({"file": self.text} if self.scenarios else {})
        )


def _text_of(suite: Json) -> str:
    # A lone surrogate cannot be written to a file, and becomes the JSON escape for itself.
    return json.dumps(suite, indent=2, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


class _Scribe:
    def __init__(self, app: App) -> None:
        self._app = app
        self._steps = steps_by_place(app)
        callers = [step for step in self._steps.values() if "alias" in step]
        self._uses = Counter(name for step in callers for name in {step["id"], step["alias"], step["written"]})

    def drafts(self, instance: Instance, title: str) -> Iterator[Json]:
        """The plainest first. Most paths do not depend on who took them, or when."""
        dance, ending = self._app.dances[instance.dance], instance.ending
        steps = [entry["step"] for entry in instance.own_steps if not entry.get("resumed")]
        expected = {"stepIds": steps, "status": ending["status"]}
        expected |= {"error": ending["error"]} if ending.get("error") else {}
        whole = dict(expected)
        if opened := [
            each["dance"] for each in instance.entries if "opens" in each and each["dance"] != instance.dance
        ]:
            whole["subDanceInstanceCreations"] = [{"danceName": name} for name in opened]
        if "output" in dance and ending.get("output") is not None:
            whole["outputHoney"] = {"type": dance["output"], "payload": ending["output"]}
        scenario = {
            "description": title,
            "inputSequence": list(self._inputs(instance)),
            "mockBeeResponses": self._mocks(instance),
        }
        yield scenario | {"expectedTrace": whole}
        yield scenario | {"given": instance.given, "expectedTrace": whole}
        if whole != expected:
            yield scenario | {"given": instance.given, "expectedTrace": expected}

    def _inputs(self, instance: Instance) -> Iterator[Json]:
        if instance.input is not None and (honey := self._app.dances[instance.dance].get("input")):
            yield {"type": honey, "payload": instance.input}
        before = instance.given["now"]
        for now, cause in instance.later:
            yield (cause or {}) | {"delayMs": now - before}
            before = now

    def _mocks(self, instance: Instance) -> dict[str, Json]:
        answers: dict[str, list[Json]] = {}
        for entry in (entry for entry in instance.entries if "input" in entry and "step" in entry):
            step = self._steps[entry["dance"], entry["step"]]
            if honey := self._result_type(step):
                key = step["id"] if self._uses[step["id"]] == 1 else f"{entry['dance']}.{step['id']}"
                answers.setdefault(key, []).append(_answer(entry, honey, instance.ending))
        return {key: each[0] if len(each) == 1 else each for key, each in answers.items()}

    def _result_type(self, step: Step) -> str | None:
        """None for a step that runs for real. A mock cannot wait as a Bee that receives Honey does."""
        if is_store_step(step["alias"]):
            return str(step.get("output", _STORE_RESULT))
        contract = self._app.contracts.get(step["alias"])
        return contract["output"] if contract and not contract.get("receives") else None


def _answer(entry: Json, honey: str, ending: Json) -> Json:
    if "code" not in entry:
        return {"onSuccess": {"resultHoney": {"type": honey, "payload": entry.get("result")}}}
    # A trace keeps the wording only of the failure that ended the run.
    message = ending.get("message") if ending.get("error") == entry["code"] else None
    payload = {"code": entry["code"], "message": message or entry["code"]}
    return {"onFail": {"errorHoney": {"type": "ErrorHoney", "payload": payload}}}


def _paths(rehearsal: Rehearsal) -> dict[str, dict[str, list[tuple[Instance, str]]]]:
    """For each Dance and each way through it, the instances that went that way, with their examples' titles."""
    paths: dict[str, dict[str, list[tuple[Instance, str]]]] = {}
    for take in rehearsal.takes:
        for instance in instances_in(rehearsal.app, take):
            steps = [[entry["step"], entry.get("code")] for entry in instance.own_steps]
            ways = paths.setdefault(instance.dance, {})
            ways.setdefault(json.dumps([steps, instance.ending["status"]]), []).append(
                (instance, take.played.example["title"])
            )
    return paths


def record(rehearsal: Rehearsal) -> list[Recording]:
    """One for each Dance that an example reaches."""
    app, scribe, paths = rehearsal.app, _Scribe(rehearsal.app), _paths(rehearsal)
    recordings = [Recording(app, name) for name in app.dances if name in paths]
    pool = Pool(rehearsal.budget, _MOST_WORK, len(recordings), least=2000)
    for recording in recordings:
        ways = list(paths[recording.dance].values())
        with suppress(Exhausted), pool.share():
            for instances in ways[:_MOST_PATHS]:
                drafts = (draft for each in instances[:2] for draft in scribe.drafts(*each))
                for draft in filter(recording.has_room_for, drafts):
                    if perform(app, recording.dance, draft, rehearsal.load).check.passed:
                        recording.scenarios.append(draft)
                        break
        recording.left_out = len(ways) - len(recording.scenarios)
    return recordings
