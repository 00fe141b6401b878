"""An app, parsed. Each file in it has the right shape; whether they agree with each other is for the checks."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from apps.formats.capabilities import CAPABILITIES
from apps.formats.capabilities.base import Capability
from apps.formats.files import Files, Json, Problem, classify, parse_json
from apps.formats.honey import BUILT_IN, manage_dance
from apps.formats.shapes import SHAPES, misfits
from apps.wording import _

Step = dict[str, Json]

QUEEN = "queen-bee"
_LIBRARY_KINDS = {
    "honey",
    "contract",
    "tests",
    "properties",
    "reference",
    "bee",
    "language",
    "dance",
    "scenarios",
    "call",
}
_LONGEST_REMEMBERED = 8000


@lru_cache(maxsize=2048)
def _fits(kind: str, text: str) -> bool:
    """The same few files are parsed for a card, for its answer and for its guards, and their shape is most of that."""
    return next(misfits(kind, parse_json(text)), None) is None


@dataclass
class App:
    """Any part may be absent: a library has no plan, and an app being built has no Bees yet."""

    parts: dict[str, dict[str, Json]] = field(default_factory=dict)
    """Content by kind of file, then by name."""
    problems: list[Problem] = field(default_factory=list)

    @classmethod
    def parse(cls, files: Files) -> "App":
        app = cls()
        for path, text in sorted(files.items()):
            app.problems += [Problem(path, cause) for cause in app._add(path, text)]
        for dance in app.dances.values():
            app._resolve_aliases(dance)
            for step in dance["steps"]:
                _settle_multiplicity(step)
        for name, suite in app.all("tests").items():
            suite["examples"] = [with_whole_honey(test, app.contracts.get(name, {})) for test in suite["examples"]]
        return app

    def _resolve_aliases(self, dance: Json) -> None:
        """Each step's `alias` becomes the name of what it calls. The one that was written is kept as `written`."""
        names = {pin.get("alias", pin["name"]): self.pinned(pin) for pin in pins_of(dance)}
        for step in (step for step in dance["steps"] if "alias" in step):
            step["written"], step["alias"] = step["alias"], names.get(step["alias"], step["alias"])

    def pinned(self, pin: Json) -> str:
        """A Dance may be pinned by the name that its file states, and the QueenBee by its name in the paradigm."""
        stated = {dance.get("name"): name for name, dance in self.dances.items()}
        stated |= {} if "QueenBee" in self.contracts else {"QueenBee": QUEEN}
        return str(pin["name"] if pin["name"] in self.dances else stated.get(pin["name"], pin["name"]))

    def _add(self, path: str, text: str) -> list[str]:
        found = classify(path)
        if found is None:
            return [_("An app has no file of this name. Rename it to one of the format's paths, or remove it.")]
        kind, name = found
        content: Json = text
        if kind in SHAPES:
            try:
                content = parse_json(text)
            except ValueError as error:
                return [_("This is not valid JSON: %(cause)s. Correct it there.", cause=error)]
            if not (len(text) <= _LONGEST_REMEMBERED and _fits(kind, text)) and (
                causes := list(misfits(kind, content))
            ):
                return causes
        self.parts.setdefault(kind, {})[name] = content
        return []

    def all(self, kind: str) -> dict[str, Json]:
        return self.parts.get(kind, {})

    @property
    def plan(self) -> dict[str, Json]:
        return dict(self.all("plan").get("plan.json", {}))

    @property
    def config(self) -> dict[str, Json]:
        return dict(self.all("app").get("app.json", {}))

    @property
    def is_library(self) -> bool:
        return bool(self.parts) and self.parts.keys() <= _LIBRARY_KINDS

    @property
    def capabilities(self) -> list[Capability]:
        return [each for name, each in CAPABILITIES.items() if name in self.plan.get("permissions", [])]

    def supplied(self, part: str) -> dict[str, Json]:
        """One part of its capabilities' Supplies."""
        return {name: value for each in self.capabilities for name, value in getattr(each.supplies(), part).items()}

    def action(self, dance: str) -> str:
        """A Dance's sentence, or nothing if the app no longer has it."""
        supplied = {name: each["description"] for name, each in self.supplied("dances").items()}
        return str((self.plan["actions"] | supplied).get(dance, ""))

    @property
    def schemas(self) -> dict[str, Json]:
        own = {name: honey["schema"] for name, honey in self.all("honey").items()} | BUILT_IN
        own |= {name: schema for each in self.capabilities for name, schema in each.honey.items()}
        if QUEEN not in self.plan.get("permissions", []) and not (self.is_library and self.dances):
            return own
        inputs = sorted({dance["input"] for dance in self.dances.values() if dance.get("input") in own})
        return {"ManageDanceHoney": manage_dance(inputs)} | own

    @property
    def collections(self) -> dict[str, str]:
        return dict(self.config.get("collections", {}))

    @property
    def migrations(self) -> dict[str, str]:
        """The Bee that converts each collection's earlier records."""
        return dict(self.config.get("migrations", {}))

    @property
    def dances(self) -> dict[str, Json]:
        return self.all("dance")

    @property
    def contracts(self) -> dict[str, Json]:
        """The screen has no contract, even if a file gives it one."""
        contracts, screen = self.all("contract"), self.config.get("screen")
        return {name: each for name, each in contracts.items() if name != screen} if screen in contracts else contracts

    def calls_to(self, bee: str) -> list[Json]:
        """A library's examples of this Bee, as tests."""
        calls = (call for call in self.all("call").values() if call["bee"] == bee)
        tests = [{key: value for key, value in call.items() if key != "bee"} for call in calls]
        return [with_whole_honey(test, self.all("contract").get(bee, {})) for test in tests]

    def received_by(self, step: Step) -> list[str]:
        """Every type that a step may wait for, itself or inside its Bee."""
        return awaited(step) + list(self.contracts.get(step.get("alias", ""), {}).get("receives", []))

    def scenarios_of(self, dance: str) -> list[Json]:
        files = [each for name, each in self.all("scenarios").items() if self.subject_of(name) == dance]
        return [scenario for each in files for scenario in each["scenarios"]]

    def subject_of(self, scenario_file: str) -> str:
        return self.pinned({"name": self.all("scenarios")[scenario_file].get("forDance", scenario_file)})

    def is_sketch(self, name: str) -> bool:
        """A library's Dance whose Bees or types are not there yet. Its scenarios can still run, on mocks."""
        dance = self.dances[name]
        bees = {self.pinned(pin) for pin in dance.get("bees", [])}
        types = {each[key] for each in (dance, *dance["steps"]) for key in ("input", "output") if key in each}
        lacking = bees - self.contracts.keys() or types - self.schemas.keys()
        return self.is_library and bool(lacking) and bool(self.scenarios_of(name))


def _settle_multiplicity(step: Step) -> None:
    """A `with` that reads `${item}` is each child's input, not the step's."""
    spec = step.get("multiplicity")
    if spec and "inputTemplate" not in spec and re.search(r"\$\{\s*(item|index)\b", str(step.get("with"))):
        spec["inputTemplate"] = step.pop("with")


def is_honey(value: Json) -> bool:
    return isinstance(value, dict) and value.keys() == {"type", "payload"} and isinstance(value["type"], str)


def with_whole_honey(test: Json, contract: Json) -> Json:
    """Where a Bee receives just one type, its test may list bare payloads in `then`."""
    if "then" not in test or len(receives := contract.get("receives", [])) != 1:
        return test
    return test | {
        "then": [each if is_honey(each) else {"type": receives[0], "payload": each} for each in test["then"]]
    }


def pins_of(dance: Json) -> list[Json]:
    return [*dance.get("bees", []), *dance.get("dances", [])]


def forks(step: Step) -> list[str]:
    ids = step.get("fork", [])
    return [ids] if isinstance(ids, str) else list(ids)


def side_of(dance: Json) -> str:
    return str(dance.get("runsOn", "server"))


def awaited(step: Step) -> list[str]:
    types = step.get("triggeredBy", [])
    return [types] if isinstance(types, str) else list(types)


def successors(step: Step) -> list[str]:
    """The steps that may follow when this one succeeds."""
    target = step.get("onSuccess")
    if isinstance(target, dict):
        return [*target["cases"].values(), *([target["otherwise"]] if "otherwise" in target else [])]
    return [] if target is None else [target]


def is_system_honey(name: str) -> bool:
    return bool(re.fullmatch(r"__\w+__", name))
