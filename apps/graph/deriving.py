"""The edges that a project's files and memories imply. It reads no database.

`Parts` says which node each name stands for. A name with no node, such as a built-in type's, makes no edge.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from apps.formats.app import App, Step
from apps.formats.evolution import references
from apps.formats.files import Json, classify
from apps.formats.flow import earlier_steps, targets
from apps.formats.sentences import case_sentence
from apps.formats.text import legible
from apps.graph.nodes import Edge, Kind, Node, Relation, error_node
from apps.memory.models import Experience

Parts = Mapping[tuple[str, str], Node]
"""By kind and name."""

_OF_A_FILE = {
    "dance": Kind.DANCE,
    "honey": Kind.HONEY,
    **dict.fromkeys(["contract", "tests", "properties", "reference", "bee"], Kind.BEE),
}
_A_STEPS_RESULT = re.compile(r"\$\{\s*steps\.([\w-]+)")


def part_at(path: str) -> tuple[Kind, str] | None:
    """The kind and the name of the part that a file belongs to."""
    kind, name = classify(path) or ("", "")
    return (_OF_A_FILE[kind], name) if kind in _OF_A_FILE else None


def _edges(source: Node | None, relation: Relation, ends: Iterable[Node | None]) -> Iterator[Edge]:
    return (Edge(source, relation, end) for end in ends if source and end)


def _sides(node: Node | None, said: Json, parts: Parts) -> Iterator[Edge]:
    taken = [said.get("input", ""), *said.get("receives", [])]
    yield from _edges(node, Relation.CONSUMES, (parts.get((Kind.HONEY, name)) for name in taken))
    yield from _edges(node, Relation.PRODUCES, [parts.get((Kind.HONEY, said.get("output", "")))])


def _feeding(step: Step, earlier: list[Step], contracts: Mapping[str, Json]) -> list[Step]:
    """The steps whose results make its input: those that `with` reads, or else as the format chooses."""
    if "with" in step:
        read = _A_STEPS_RESULT.findall(json.dumps(step["with"]))
        return [each for each in earlier if each["id"] in read]
    wanted = contracts[step["alias"]]["input"]
    giving = [each for each in earlier if contracts.get(each.get("alias", ""), {}).get("output") == wanted]
    just_before = [each for each in earlier if step["id"] in targets(each)]
    return [each for each in giving if each in just_before] or giving or just_before


def _of_dance(name: str, app: App, parts: Parts) -> Iterator[Edge]:
    dance, node, contracts = app.dances[name], parts.get((Kind.DANCE, name)), app.contracts
    before = earlier_steps(dance)
    yield from _sides(node, dance, parts)
    for step in dance["steps"]:
        yield from _sides(node, {"receives": app.received_by(step)}, parts)
        bee = parts.get((Kind.BEE, alias := step.get("alias", "")))
        yield from _edges(node, Relation.CONTAINS, [bee or parts.get((Kind.DANCE, alias))])
        if alias in contracts:
            feeding = _feeding(step, [each for each in dance["steps"] if each["id"] in before[step["id"]]], contracts)
            sources = (parts.get((Kind.BEE, each.get("alias", ""))) for each in feeding)
            yield from _edges(bee, Relation.DEPENDS_ON, sources)


def design_edges(app: App, parts: Parts) -> Iterator[Edge]:
    for name in app.dances:
        yield from _of_dance(name, app, parts)
    for name, contract in app.contracts.items():
        yield from _sides(parts.get((Kind.BEE, name)), contract, parts)
    for name, honey in app.all("honey").items():
        held = (parts.get((Kind.HONEY, each)) for each in references(honey["schema"]))
        yield from _edges(parts.get((Kind.HONEY, name)), Relation.CONTAINS, held)


def described(node: Node, app: App) -> Node:
    said = app.all({Kind.BEE: "contract"}.get(node.kind, node.kind)).get(node.name)
    return replace(node, about=legible(said.get("description", ""))) if said else node


def tested(bee: Node, contract: Json, shown: Iterable[Json]) -> Iterator[Edge]:
    """`shown` are its tests without the hidden ones."""
    for number, test in enumerate(shown, 1):
        words = legible({"title": test.get("description", ""), "about": case_sentence(contract, test)})
        yield Edge(bee, Relation.TESTED_BY, Node(Kind.TEST, f"{bee.name}@{number}", bee.project, **words))


def blamed_in(memory: Experience) -> tuple[str, str]:
    """The part that a failure was of: the one whose file its message begins with, or else its cell's Bee."""
    return part_at(memory.problem.partition(":")[0]) or (Kind.BEE, memory.subject)


def failure_edges(memories: Iterable[Experience], parts: Parts) -> Iterator[Edge]:
    for each in memories:
        yield from _edges(parts.get(blamed_in(each)), Relation.FAILED_WITH, [error_node(each.failure)])
