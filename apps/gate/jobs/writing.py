"""Writes a job. This runs no app code, and its time and size are bounded whatever the types are.

A guard may build the Bee another time, so a job holds no hidden test, and not the reference, which is a solution.
"""

import json

from apps.formats.compiler import bee_signature
from apps.formats.files import Json
from apps.formats.validators import compile_validator
from apps.gate.bees.subject import NOW, Case
from apps.gate.jobs.cases import Cases
from apps.gate.jobs.material import Material

_MOST_SCHEMA_BYTES = 32_000


def has_vast_types(material: Material) -> bool:
    """Then its jobs check no types, and so can hold only tests."""
    return len(json.dumps(material.schemas)) > _MOST_SCHEMA_BYTES


def edited(source: str, trap: Json) -> str:
    return f"{source[: trap['start']]}{trap['text']}{source[trap['end'] :]}"


def job_without_cases(material: Material) -> Json:
    is_typed = not has_vast_types(material)
    return {
        "bee": bee_signature(material.app, material.name),
        "source": material.source,
        "errors": list(material.contract.get("errors", {})),
        "types": {name: compile_validator(schema if is_typed else {}) for name, schema in material.schemas.items()},
        "languages": material.app.all("language"),
        "properties": material.properties,
        "now": NOW,
        "tests": material.tests,
        "cases": [],
    }


def write_job(material: Json, seed: str, trap: Json | None = None) -> Json:
    """The seed must be secret until the guard has committed: with it, the job could be written again and compared."""
    opened = Material(material)
    telling = {number: Case.of(json.loads(text)) for number, text in trap["telling"]} if trap else {}
    cases = [] if has_vast_types(opened) else Cases(opened).for_seed(seed, telling)
    source = edited(opened.source, trap) if trap else opened.source
    return job_without_cases(opened) | {"source": source, "cases": [each.as_test() for each in cases]}
