"""A score for a Bee's test suite, and a sign that the Bee and its tests collude.

score = schema coverage + boundary coverage + error coverage + properties + relations - coupling

The coverages and the coupling are shares, from 0 to 1. A property or relation counts only if it is able to fail.
"""

import json
from collections.abc import Collection, Iterator
from itertools import islice

from apps.formats.files import Json
from apps.formats.honey import forms, types_of
from apps.gate.bees.examiner import Claim
from apps.gate.bees.properties import Properties
from apps.gate.inputs import leaves
from apps.gate.results import Check
from apps.runtime.values import is_number, same
from apps.wording import _

_MOST_POINTS = 500
_DEEPEST = 5
_MISMATCHES = 40
_SUSPICIOUS = 0.5
_ORDINARY_NUMBERS = (0, 1, -1, 2, 10, 100)


def _points(schema: Json, values: list[Json], schemas: Json, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """Each thing in a type that a test could touch, as "schema" or "boundary", and whether one of these values does."""
    for form in forms(schema, schemas) if depth < _DEEPEST else ():
        kinds = types_of(form)
        choices = form.get("enum", [True, False] if "boolean" in kinds else [])
        yield from (("schema", any(same(value, choice) for value in values)) for choice in choices)
        for kind, held, low, high in (
            ("string", str, "minLength", "maxLength"),
            ("array", list, "minItems", "maxItems"),
        ):
            if kind in kinds and "enum" not in form:
                sizes = {len(value) for value in values if isinstance(value, held)}
                yield from (("boundary", edge in sizes) for edge in {form.get(low, 0), form.get(high)} - {None})
        if {"number", "integer"} & {*kinds} and "enum" not in form:
            edges = {form[key] for key in ("minimum", "maximum") if key in form} or {0}
            yield from (("boundary", edge in filter(is_number, values)) for edge in edges)
        objects = [value for value in values if isinstance(value, dict)]
        for name, child in form.get("properties", {}).items():
            inside = [each[name] for each in objects if name in each]
            yield "schema", bool(inside)
            yield from _points(child, inside, schemas, depth + 1)
        if "items" in form:
            items = [item for value in values if isinstance(value, list) for item in value]
            yield from _points(form["items"], items, schemas, depth + 1)


def _share(met: list[bool]) -> float:
    return round(sum(met) / len(met), 2) if met else 1.0


def _able_to_fail(properties: Properties) -> tuple[int, int]:
    """How many properties, and how many relations, object when they are shown the outcome of another input."""
    examiner, pairs = properties.examiner, properties.pairs
    trials = [each for each in properties.survey.trials if "suspended" not in each.outcome]
    trials = trials[:: len(trials) // _MISMATCHES + 1]
    crossed = [
        (one, other) for step in (1, 7) for one, other in zip(trials, trials[step:] + trials[:step], strict=True)
    ]

    def objects(claims: list[Claim]) -> bool:
        return any(answer is False for answer in examiner.answers(claims))

    return (
        sum(
            objects([Claim(at, "holds", (a.case.payload, b.outcome), a.case.now) for a, b in crossed])
            for at in examiner.holds
        ),
        sum(
            objects([Claim(at, "relates", (a.outcome, b.outcome), a.case.now) for a, b in crossed])
            for at in {pair.property for pair in pairs}
        ),
    )


def _telling(value: Json) -> list[Json]:
    """The parts of a value that would not turn up in code by chance."""
    return [
        leaf
        for leaf in leaves(value)
        if (isinstance(leaf, str) and len(leaf.strip()) > 1) or (is_number(leaf) and leaf not in _ORDINARY_NUMBERS)
    ]


def _copied(properties: Properties, tests: list[Json]) -> list[bool]:
    """For each test with a telling input: whether the Bee spells that input out, though its contract does not."""
    subject, constants = properties.subject, properties.survey.source.constants
    promised = json.dumps([subject.contract, subject.schemas], ensure_ascii=False)
    texts = [each for each in constants if isinstance(each, str)]

    def is_spelled(leaf: Json) -> bool:
        return leaf in constants or any(str(leaf) in text for text in texts if not text.isalnum())

    own = [[leaf for leaf in _telling(test["input"]) if str(leaf) not in promised] for test in tests]
    return [all(map(is_spelled, each)) for each in own if each]


def check_score(properties: Properties, tests: list[Json], hidden: Collection[int]) -> Check:
    subject, contract = properties.subject, properties.subject.contract
    expected = [test.get("output", test.get("like")) for test in tests if "error" not in test]
    given = _points(subject.schemas[contract["input"]], [test["input"] for test in tests], subject.schemas)
    points = list(islice(given, _MOST_POINTS))
    results = islice(_points(subject.schemas[contract["output"]], expected, subject.schemas), _MOST_POINTS)
    points += [point for point in results if point[0] == "schema"]
    # Whether the Bee holds a hidden test's input must not show in anything that its Builder can read.
    copied = _copied(properties, [test for index, test in enumerate(tests) if index not in hidden])
    parts: dict[str, float] = {
        kind: _share([met for each, met in points if each == kind]) for kind in ("schema", "boundary")
    }
    parts["errors"] = _share([any(test.get("error") == code for test in tests) for code in contract.get("errors", {})])
    parts["properties"], parts["relations"] = _able_to_fail(properties)
    coupling = _share(copied) if copied else 0.0
    parts |= {"score": round(sum(parts.values()) - coupling, 2), "coupling": coupling}
    lines = [
        _(
            "Score %(score)g = schema %(schema)g + boundaries %(boundary)g + errors %(errors)g "
            "+ properties %(properties)g + relations %(relations)g - coupling %(coupling)g.",
            **parts,
        )
    ]
    findings = []
    if sum(copied) > 1 and coupling >= _SUSPICIOUS:
        lines.append(
            _("The Bee spells out the inputs of %(n)s of its tests. It may be listing their answers.", n=sum(copied))
        )
        findings.append(
            _(
                "The part %(bee)s holds the very cases that test it, so it may only be repeating their answers.",
                bee=subject.title,
            )
        )
    return Check("suite", subject.name, True, "\n".join(lines), findings, facts={"score": parts})
