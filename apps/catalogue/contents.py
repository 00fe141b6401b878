"""Which of a release's Bees, Honey and Dances belong in BeeHub, and what each takes with it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from apps.beehub.models import Artifact
from apps.catalogue.models import Item
from apps.cells.parts import paths_of_bee
from apps.formats.app import App
from apps.formats.evolution import references
from apps.formats.files import Files, Json
from apps.formats.honey import BUILT_IN
from apps.review.suites import hidden_tests

Kind = Item.Kind

_OF_A_BEE = ("tests", "properties", "reference", "mutation", "suite")


@dataclass
class Content:
    kind: str
    name: str
    description: str
    takes: str
    gives: str
    artifact: Artifact
    files: dict[str, str]
    details: list[str] = field(default_factory=list)
    hidden: list[int] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    strength: dict[str, Json] = field(default_factory=dict)


def main_path(kind: str, name: str) -> str:
    return {"bee": f"bees/{name}/bee.js", "honey": f"honey/{name}.json", "dance": f"dances/{name}.dance.json"}[kind]


class _Reader:
    def __init__(self, artifacts: Mapping[str, Artifact], checks: Iterable[Json]) -> None:
        self.artifacts = artifacts
        self.files: Files = {path: each.text for path, each in artifacts.items()}
        self.app = App.parse(self.files)
        self.schemas, self.contracts = self.app.schemas, self.app.contracts
        self.checks: dict[str, dict[str, Json]] = defaultdict(dict)
        for check in (check for check in checks if check["kind"] in _OF_A_BEE):
            self.checks[check["target"]][check["kind"]] = check
        self.calls: dict[str, list[Json]] = defaultdict(list)
        for call in self.app.all("call").values():
            self.calls[call["bee"]].append({key: value for key, value in call.items() if key != "bee"})
        self.jobs: dict[str, list[str]] = defaultdict(list)
        for dance in self.app.dances.values():
            for step in dance["steps"]:
                self.jobs[step.get("alias", "")] += [dance.get("description", ""), step["description"]]

    def is_own(self, kind: str, name: str) -> bool:
        artifact = self.artifacts.get(main_path(kind, name))
        return artifact is not None and artifact.origin == Artifact.Origin.CARD

    def types(self, names: Iterable[str]) -> list[str]:
        # Only what is named is looked through, since a library may have thousands.
        found, left = set[str](), [name for name in names if name in self.schemas]
        while left:
            found.add(name := left.pop())
            left += set(references(self.schemas[name])) - found
        return sorted(found)

    def content(self, kind: str, name: str, said: Json, types: list[str], own: list[str]) -> Content:
        paths = [*own, *(main_path(Kind.HONEY, each) for each in types)]
        files = {path: self.files[path] for path in paths if path in self.files}
        sides = (said.get("input", ""), name if kind == Kind.HONEY else said.get("output", ""))
        return Content(kind, name, said.get("description", ""), *sides, self.artifacts[main_path(kind, name)], files)

    def honey(self, name: str) -> Content:
        content = self.content(Kind.HONEY, name, self.app.all("honey")[name], self.types([name]), [])
        content.details = list(self.schemas[name].get("properties", {}))
        return content

    def dance(self, name: str) -> Content:
        dance = self.app.dances[name]
        types = self.types(dance[side] for side in ("input", "output") if side in dance)
        content = self.content(Kind.DANCE, name, dance, types, [main_path(Kind.DANCE, name)])
        content.details = [step["description"] for step in dance["steps"]]
        called = {step.get("alias") for step in dance["steps"]}
        content.calls = sorted(called & {*self.contracts, *self.app.dances})
        return content

    def bee(self, name: str) -> Content | None:
        contract, checks = self.contracts[name], self.checks[name]
        types = self.types([contract["input"], contract["output"], *contract.get("receives", [])])
        is_verified = "mutation" in checks and all(check["passed"] for check in checks.values())
        if not is_verified or self.needs_its_app(name, types):
            return None
        content = self.content(Kind.BEE, name, contract, types, paths_of_bee(name))
        content.details = [*self.jobs[name], *contract.get("rules", []), *contract.get("errors", {}).values()]
        suite = json.loads(self.files[path := f"bees/{name}/tests.json"])
        content.hidden = hidden_tests(suite["examples"])
        if calls := self.calls[name]:
            # The gate counted a library's examples among the Bee's tests, so it is weaker without them.
            content.files[path] = json.dumps(suite | {"examples": [*suite["examples"], *calls]}, ensure_ascii=False)
        measured, score = checks["mutation"]["facts"], checks.get("suite", {"facts": {}})["facts"].get("score", {})
        content.strength = {
            "tests": len(suite["examples"]) + len(calls),
            **{key: measured.get(key, 0) for key in ("mutants", "noticed", "branches", "taken")},
            "properties": score.get("properties", 0) + score.get("relations", 0),
            "score": score.get("score", 0),
        }
        return content

    def needs_its_app(self, name: str, types: list[str]) -> bool:
        """For its live records, its language packs, or a type that only a permission brings."""
        code = self.app.all("bee")[name]
        return (
            name in self.app.migrations.values()
            or any(each not in BUILT_IN and each not in self.app.all("honey") for each in types)
            or any(
                quote + key in code for pack in self.app.all("language").values() for key in pack for quote in "\"'`"
            )
        )


def contents_of(artifacts: Mapping[str, Artifact], checks: Iterable[Json]) -> Iterator[Content]:
    """Only what was written from one of the project's own cards. For a Bee, that is asked of its code."""
    reader = _Reader(artifacts, checks)
    yield from filter(None, (reader.bee(name) for name in reader.contracts if reader.is_own(Kind.BEE, name)))
    yield from (reader.honey(name) for name in reader.app.all("honey") if reader.is_own(Kind.HONEY, name))
    yield from (reader.dance(name) for name in reader.app.dances if reader.is_own(Kind.DANCE, name))
