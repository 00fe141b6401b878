import json
import socket

import pytest
from referencing.exceptions import Unresolvable

from apps.formats.app import App
from apps.formats.checks import honey_problems
from apps.formats.honey import STRING, forms, record
from apps.formats.shapes import misfits, validator


def problems(**schemas):
    files = {f"honey/{name}.json": json.dumps({"description": "A type", "schema": s}) for name, s in schemas.items()}
    app = App.parse(files)
    return [str(problem) for problem in app.problems or honey_problems(app)]


@pytest.mark.parametrize(
    "schema",
    [
        record(),
        {"type": "object", "additionalProperties": STRING, "required": ["a"]},
        {"enum": ["a", 1]},
        {"$ref": "ErrorHoney"},
        {"anyOf": [{"type": "null"}, record(next={"$ref": "AHoney"})]},
        {"type": "array", "items": {"$ref": "AHoney"}},
    ],
)
def test_typed_schemas_are_legal(schema):
    assert problems(AHoney=schema) == []


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (record(a={"maxLength": 1}), "“schema.properties.a” has no type"),
        ({"anyOf": [STRING, {}]}, "“schema.anyOf.1” has no type"),
        ({"type": "object", "additionalProperties": {}}, "untyped object"),
        ({"type": "object"}, "untyped object"),
        (record() | {"additionalProperties": True}, "untyped object"),
        ({"type": ["array", "null"]}, "untyped list"),
        (record() | {"required": ["a"]}, "requires “a”"),
        ({"$ref": "#"}, "not a Honey of this app"),
        ({"$ref": "AHoney"}, "defined as itself"),
        ({"type": "string", "format": "date"}, "“format”, which is not allowed"),
        ({"type": "array", "items": True}, "“schema.items” must be of type object"),
    ],
)
def test_an_illegal_schema_is_refused_with_its_cause(schema, cause):
    assert cause in problems(AHoney=schema)[0]


def test_types_defined_as_each_other_are_both_refused():
    found = problems(AHoney={"anyOf": [STRING, {"$ref": "BHoney"}]}, BHoney={"$ref": "AHoney"})
    assert ["defined as itself" in problem for problem in found] == [True, True]


def test_the_deepest_file_is_checked_without_overflow():
    schema = {}
    for _level in range(98):
        schema = {"type": "array", "items": schema}
    assert "has no type" in problems(AHoney=schema)[0]


def test_forms_opens_references_and_options_in_order():
    schemas = {"BHoney": {"anyOf": [STRING, record()]}}
    found = forms({"anyOf": [{"type": "null"}, {"$ref": "BHoney"}, {"const": 1}]}, schemas)
    assert found == [{"type": "null"}, STRING, record(), {"const": 1}]


def test_forms_opens_each_type_of_a_long_chain_once():
    schemas = {f"T{n}": {"anyOf": [{"$ref": f"T{n + 1}"}] * 2} for n in range(900)} | {"T900": STRING}
    assert forms(schemas["T0"], schemas) == [STRING]


def test_a_reference_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = server.getsockname()
        reference = {"$ref": f"http://127.0.0.1:{address[1]}/schema.json"}
        assert "references are never fetched" in problems(AHoney=reference)[0]
        with pytest.raises(Unresolvable):
            list(misfits(validator(reference), 1))
        with pytest.raises(BlockingIOError):
            server.accept()
        # The control: a connection would have been seen.
        with socket.create_connection(address):
            server.settimeout(5)
            server.accept()[0].close()
