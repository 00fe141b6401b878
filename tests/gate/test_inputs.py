import copy
import json

import pytest

from apps.formats.honey import STRING, record
from apps.gate.inputs import InputMaker
from tests.formats.schemas import fits

INTEGER = {"type": "integer"}
SELF = {"$ref": "RootHoney"}


def made(schema, samples=(), count=200, seed="seed"):
    maker = InputMaker({"RootHoney": schema}, list(samples), seed)
    return [maker.next(schema) for _ in range(count)]


def list_of(items, **more):
    return {"type": "array", "items": items, **more}


def deep(levels):
    return record(a=deep(levels - 1)) if levels else INTEGER


SCHEMAS = {
    "text": {"type": "string", "minLength": 3, "maxLength": 5},
    "empty text": {"type": "string", "maxLength": 0},
    "long text": {"type": "string", "minLength": 3000},
    "fraction": {"type": "number", "minimum": 0.001, "maximum": 0.002},
    "widest number": {"type": "number", "minimum": -1.7e308, "maximum": 1.7e308},
    "integer between fractions": {"type": "integer", "minimum": 0.5, "maximum": 2.5},
    "several types": {"type": ["string", "boolean", "null"]},
    "choices": record(a={"enum": ["x", 1, None]}, b={"const": [1]}),
    "options": {"anyOf": [record(a=STRING), list_of(INTEGER)]},
    "distinct items": list_of({"type": "integer", "minimum": 1, "maximum": 50}, minItems=10, uniqueItems=True),
    "grid": list_of(list_of(INTEGER, minItems=20, maxItems=20), minItems=20, maxItems=20),
    "map": {"type": "object", "additionalProperties": INTEGER, "required": ["total"]},
    "tree": record(name=STRING, children=list_of(SELF)),
    "chain": record(next={"anyOf": [{"type": "null"}, SELF]}),
    "deep": deep(10),
}


@pytest.mark.parametrize("schema", SCHEMAS.values(), ids=SCHEMAS)
def test_inputs_fit_their_schema(schema):
    assert sum(fits(schema, made(schema, count=30))) >= 27


@pytest.mark.parametrize(
    ("schema", "measure", "ends"),
    [
        ({"type": "integer", "minimum": -7, "maximum": 12345}, int, (-7, 12345)),
        ({"type": "number", "minimum": 0.25, "maximum": 9.75}, float, (0.25, 9.75)),
        ({"type": "string", "maxLength": 200}, len, (0, 200)),
        ({"type": "string", "minLength": 2, "maxLength": 5000}, len, (2, 5000)),
        (list_of(INTEGER, minItems=1, maxItems=100), len, (1, 100)),
        ({"type": "object", "properties": {"a": STRING, "b": STRING}}, len, (0, 2)),
    ],
)
def test_inputs_reach_both_limits(schema, measure, ends):
    sizes = [measure(value) for value in made(schema)]
    assert (min(sizes), max(sizes)) == ends


def test_a_sample_lends_its_patterned_fields_and_is_not_changed():
    schema = record(day={"type": "string", "pattern": r"^\d{4}-\d\d-\d\d$"}, tags=list_of(STRING))
    samples = [{"day": "2030-01-07", "tags": ["a", "b"]}]
    before, values = copy.deepcopy(samples), made(schema, samples)
    assert len({json.dumps(value) for value, good in zip(values, fits(schema, values), strict=True) if good}) > 20
    assert samples == before


def test_the_seed_decides_the_inputs():
    schema = SCHEMAS["tree"]
    assert made(schema, count=20) == made(schema, count=20) != made(schema, count=20, seed="other")


@pytest.mark.parametrize(
    "schema",
    [
        list_of(SELF, minItems=10**9),
        record(**dict.fromkeys("abcdefghijklmnopqrst", SELF)),
        list_of({"type": "string", "minLength": 10**9}, minItems=10**9),
        list_of({"const": 1}, minItems=10**9, maxItems=10**9, uniqueItems=True),
        {"enum": []},
    ],
)
def test_a_schema_that_no_honey_fits_gives_small_candidates(schema):
    assert max(len(json.dumps(value)) for value in made(schema, count=10)) < 200_000


@pytest.mark.parametrize(
    "schema",
    [
        INTEGER,
        {"type": "integer", "minimum": 0, "maximum": 1000},
        {"type": "integer", "minimum": 10**9},
        {"type": "integer", "maximum": -(10**9)},
        {"type": "number", "minimum": -1.7e308, "maximum": 1.7e308},
        {"type": "number", "minimum": 0, "maximum": 9.5},
    ],
)
def test_numbers_from_afield_fit_and_seldom_repeat(schema):
    maker = InputMaker({}, [1], "seed")
    values = [maker.afield(schema) for _ in range(100)]
    assert all(fits(schema, values)) and len(set(values)) > 85


def test_a_maker_that_is_seeded_again_starts_again():
    maker, schema = InputMaker({"RootHoney": SCHEMAS["tree"]}, [], "other"), SCHEMAS["tree"]
    maker.afield(schema)
    maker.reseed("seed")
    assert [maker.next(schema) for _ in range(20)] == made(schema, count=20)
