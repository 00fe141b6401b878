from itertools import product

import pytest

from apps.formats.evolution import Type
from apps.formats.validators import compile_validator
from apps.sandbox.guest import Guest
from tests.apps import NUMBER, TEXT, TEXTS, shape

WHOLE = {"type": "integer"}
TREE = shape(a={"type": "array", "items": {"$ref": "T"}})
SCHEMAS = [
    *(TEXT, NUMBER, WHOLE, TEXTS, TREE, {"type": "null"}, {"type": ["string", "null"]}, {"type": "boolean"}),
    *(TEXT | {"maxLength": 1}, TEXT | {"minLength": 1}, TEXT | {"pattern": "^a"}, WHOLE | {"minimum": 1}),
    *({"enum": ["a"]}, {"enum": ["a", "bb", 1]}, {"const": 1}, {"const": True}, {"const": {"a": 1}}, {"const": [1]}),
    *({"anyOf": [TEXT, WHOLE]}, TEXTS | {"uniqueItems": True}, TEXTS | {"maxItems": 1}),
    *(shape(), shape(a=TEXT), shape("a", a=TEXT), shape(a=NUMBER), shape(a=TEXT, b=TEXT)),
    *({"type": "object", "additionalProperties": TEXT}, shape(a=NUMBER) | {"additionalProperties": TEXT}),
    shape(a=TEXT, b=TEXT) | {"anyOf": [{"type": "object", "required": [name]} for name in "ab"]},
]
VALUES = [None, True, 0, 1, 1.5, "", "a", "bb", [], ["a"], ["a", "a"], [1], {}, {"a": "a"}, {"a": 1}, {"b": "b"}]
VALUES += [{"c": "c"}, {"a": [{}]}, {"a": [{"a": 1}]}]


def loss(old, new):
    return Type("T", {"T": old}).loss_in(Type("T", {"T": new}))


def test_a_type_is_never_said_to_accept_what_its_validator_refuses():
    def accepted(schema):
        errors = Guest({"types": {"T": compile_validator(schema)}}).call("check", type="T", payloads=VALUES)["errors"]
        return {index for index, error in enumerate(errors) if not error}

    proved = [
        (old, new, was <= now)
        for (old, was), (new, now) in product([(each, accepted(each)) for each in SCHEMAS], repeat=2)
        if not loss(old, new)
    ]
    assert [each for each in proved if not each[2]] == []
    assert len(proved) > 2 * len(SCHEMAS)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (shape("a", a=TEXT), shape(a=TEXT, b=TEXT)),
        (shape(a=shape(b=WHOLE)), shape(a=shape(b=NUMBER, c=TEXT))),
        (TEXT | {"maxLength": 5, "description": "Was"}, TEXT | {"maxLength": 9}),
        ({"type": "string", "enum": ["a"]}, {"type": "string", "enum": ["a", "b"]}),
        ({"enum": ["a", "b"]}, TEXT | {"maxLength": 1}),
        ({"type": ["string", "integer"]}, {"anyOf": [NUMBER, TEXT]}),
        (TREE, shape(b=TEXT, **TREE["properties"])),
    ],
)
def test_a_looser_type_accepts_the_old_one_but_not_the_other_way(old, new):
    assert (loss(old, new), bool(loss(new, old))) == ("", True)


def test_types_are_compared_by_what_they_refer_to_and_not_by_name():
    old = Type("A", {"A": shape(a={"$ref": "B"}), "B": TEXT})
    assert old.is_same(Type("C", {"C": shape(a=TEXT)}))
    assert old.loss_in(Type("A", {"A": old.schemas["A"], "B": NUMBER})) == "“a” holds another kind of value"


def test_types_that_double_at_every_level_are_given_up_on():
    def doubling(last):
        levels = {f"T{n}": shape(a={"$ref": f"T{n + 1}"}, b={"$ref": f"T{n + 1}"}) for n in range(25)}
        return Type("T0", levels | {"T25": last})

    assert "has changed" in doubling(WHOLE).loss_in(doubling(NUMBER))


def test_trimming_removes_unknown_fields_at_any_depth():
    old = Type("T", {"T": shape(a={"type": "array", "items": shape(b=TEXT)})})
    assert old.trimmed({"a": [{"b": "x", "c": 1}], "d": 1}) == {"a": [{"b": "x"}]}
