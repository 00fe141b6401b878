import json
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from referencing import Registry

from apps.formats.honey import STRING, is_circular, record, schema_faults
from apps.formats.shapes import JSON_TYPES, misfits
from apps.gate.inputs import InputMaker
from tests.formats.schemas import NAMES, TYPES, VALUES, errors, fits
from tests.outside import outside

ANYTHING = {"type": JSON_TYPES, "items": {"$ref": "AnyHoney"}, "additionalProperties": {"$ref": "AnyHoney"}}


def has_honey_keywords(schema):
    return not list(misfits("honey", {"description": "A type", "schema": schema}))


def rewritten(schema, change):
    """The schema with `change` applied to it and to each schema inside it."""
    schema = dict(schema)
    if "properties" in schema:
        schema["properties"] = {name: rewritten(child, change) for name, child in schema["properties"].items()}
    if "anyOf" in schema:
        schema["anyOf"] = [rewritten(option, change) for option in schema["anyOf"]]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = rewritten(schema[key], change)
    return change(schema)


def opened(schema):
    """Says in Honey what JSON Schema leaves unsaid: any type, any items and any other fields."""
    return ANYTHING | {key: value for key, value in schema.items() if (key, value) != ("additionalProperties", True)}


def closed(schema):
    """Says in JSON Schema what Honey leaves unsaid."""
    reference = {"$ref": f"#/$defs/{schema['$ref']}"} if "$ref" in schema else {}
    return ({"additionalProperties": False} if "properties" in schema else {}) | schema | reference


def reference_validator(schemas):
    definitions = {name: rewritten(schema, closed) for name, schema in schemas.items()}
    return Draft202012Validator({"$ref": "#/$defs/RootHoney", "$defs": definitions}, registry=Registry())


def test_validators_agree_with_the_json_schema_test_suite():
    """No case with a legal schema expects an unlisted field to pass, so closed objects need no exception."""
    counts, wrong = Counter(), []
    for path in sorted(outside("json-schema").glob("*.json")):
        for group in json.loads(path.read_text("utf-8")):
            schema, cases = group["schema"], group["tests"]
            schema = {key: value for key, value in schema.items() if key not in ("$schema", "$comment")}
            if not has_honey_keywords(schema) or "$ref" in json.dumps(schema):
                counts["outside Honey"] += len(cases)
                continue
            values = [case["data"] for case in cases]
            runs = {"opened": fits(rewritten(schema, opened), values, AnyHoney=ANYTHING)}
            if not list(schema_faults(schema, {})):
                runs["legal"] = fits(schema, values)
            for run, verdicts in runs.items():
                for case, verdict in zip(cases, verdicts, strict=True):
                    counts[run] += 1
                    if verdict != case["valid"]:
                        wrong.append((run, group["description"], case["description"]))
    print(dict(counts))
    assert wrong == []
    assert counts["legal"] > 150
    assert counts["opened"] > 300


def nudged(draw, value):
    """The value with one part replaced, added or removed."""
    if not isinstance(value, dict | list) or draw(st.integers(0, 4)) == 4:
        return draw(VALUES)
    keys = list(value) if isinstance(value, dict) else range(len(value))
    value = value.copy()
    if not keys or draw(st.integers(0, 3)) == 3:
        return value | {draw(NAMES): draw(VALUES)} if isinstance(value, dict) else [*value, *(value[:1] or [None])]
    key = draw(st.sampled_from(keys))
    if draw(st.booleans()):
        value[key] = nudged(draw, value[key])
    else:
        del value[key]
    return value


@settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(TYPES, st.lists(VALUES, min_size=3, max_size=3), st.data())
def test_validators_agree_with_jsonschema(schemas, far, data):
    for name, schema in schemas.items():
        assert not list(schema_faults(schema, schemas))
        assert not is_circular(name, schemas)
    maker = InputMaker(schemas, [], "seed")
    near = [value for _ in range(12) if len(json.dumps(value := maker.next(schemas["RootHoney"]))) < 150]
    values = far + near + [nudged(data.draw, value) for value in near[:6]]
    reference = reference_validator(schemas)
    found = fits(schemas["RootHoney"], values, OtherHoney=schemas["OtherHoney"])
    assert [value for value, verdict in zip(values, found, strict=True) if verdict != reference.is_valid(value)] == []


@pytest.mark.parametrize(
    ("schema", "value", "message"),
    [
        (record(title=STRING), {}, "“title” is missing."),
        (record(), {"extra": 1}, "“extra” is not expected here."),
        (record(), [], "“RootHoney” must be a group of fields."),
        (record(tags={"type": "array", "items": STRING}), {"tags": ["a", 1]}, "“tags.1” must be text."),
        (record(task={"$ref": "OtherHoney"}), {"task": {"id": 1}}, "“task.id” must be text."),
        (record(task={"anyOf": [{"type": "null"}, {"$ref": "OtherHoney"}]}), {"task": {}}, "“task.id” is missing."),
        (record(a={"anyOf": [{"type": "null"}, STRING]}), {"a": 1}, "“a” has none of the allowed forms."),
        (record(a={"enum": ["x", 1]}), {"a": True}, '“a” must be one of: "x",1.'),
        (record(a={"type": "string", "minLength": 1}), {"a": ""}, "“a” cannot be empty."),
        (record(a={"type": "integer", "maximum": 5}), {"a": 6}, "“a” must be 5 or less."),
    ],
)
def test_a_misfit_names_the_field_and_the_rule(schema, value, message):
    assert errors(schema, [value], OtherHoney=record(id=STRING))[0]["message"] == message


def test_a_misfit_quotes_only_a_short_and_printable_part_of_a_strangers_key():
    [error] = errors(record(), [{"\ud800\0" + "k" * 50_000: 1}])
    assert error["message"].startswith("“\ufffd\ufffdkk")
    assert len(error["detail"]) < 300


@pytest.mark.parametrize(
    ("pattern", "good", "bad"), [(r"^\d$", "1", "\u0661"), ("^a$", "a", "a\n"), (r"^[\w-.]+$", "a-b.c", "a b")]
)
def test_patterns_are_ecmascript(pattern, good, bad):
    assert fits({"type": "string", "pattern": pattern}, [good, bad]) == [True, False]


@pytest.mark.parametrize("text", ['");throw 1;("', "${x}`\\", "{v}{n}", "\u2028*/", "\ud800\0", "__proto__"])
def test_text_in_a_schema_stays_text(text):
    schema = {"type": "object", "required": [text], "properties": {text: {"const": {text: text}}}}
    assert fits(schema, [{text: {text: text}}, {text: {}}, {}]) == [True, False, False]
