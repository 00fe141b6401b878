"""Legal Honey schemas for Hypothesis, and the guest's verdict on values."""

from hypothesis import strategies as st

from apps.formats.validators import compile_validator
from apps.sandbox.guest import Guest

# No line ends, classes or shorthand escapes, on which ECMAScript and Python differ.
PATTERNS = ["^a", "b", "^[a-c]*$", "^.{2}$", "🐝+", "^(a|é)b?"]
NAMES = st.sampled_from(["a", "b", "", "constructor", "__proto__", "toString", '"};\\', "0", "🐝"])
TEXTS = st.text("abcé🐝", max_size=4)
NUMBERS = st.integers(-3, 3) | st.sampled_from([-0.0, 0.5, -1.5, 2.0, 2**53 - 1, 1e300])
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)
_SIZES = st.integers(0, 3)
_BOUNDS = {"minimum": NUMBERS, "maximum": NUMBERS, "minLength": _SIZES, "maxLength": _SIZES}
_SCALARS = st.sampled_from(["string", "number", "integer", "boolean", "null"])
_PLAIN = st.one_of(
    st.fixed_dictionaries({"type": _SCALARS}),
    st.fixed_dictionaries(
        {"type": _SCALARS | st.lists(_SCALARS, min_size=1, max_size=3, unique=True)},
        optional=_BOUNDS | {"pattern": st.sampled_from(PATTERNS)},
    ),
    st.fixed_dictionaries({"enum": st.lists(VALUES, max_size=3)}, optional={"type": _SCALARS}),
    st.fixed_dictionaries({"const": VALUES}),
)


@st.composite
def _schemas(draw, depth, references):
    """`references` may be used here. Inside a field or a list, the root type may be too."""
    kind = draw(st.sampled_from(["plain", "$ref", "anyOf", "array", "object", "object"][: 6 if depth else 2]))
    inner = _schemas(depth - 1, sorted({*references, "RootHoney"}))
    if kind == "plain" or (kind == "$ref" and not references):
        return draw(_PLAIN)
    if kind == "$ref":
        return draw(st.fixed_dictionaries({"$ref": st.sampled_from(references)}, optional={"maxLength": _SIZES}))
    if kind == "anyOf":
        options = st.lists(_schemas(depth - 1, references), min_size=1, max_size=3)
        siblings = {"type": st.sampled_from(["object", "array"]), "properties": st.dictionaries(NAMES, _PLAIN)}
        return draw(st.fixed_dictionaries({"anyOf": options}, optional=siblings if draw(_SIZES) == 3 else {}))
    schema = {"type": draw(st.sampled_from([kind, kind, [kind, "null"]]))}
    if kind == "array":
        optional = {"minItems": _SIZES, "maxItems": _SIZES, "uniqueItems": st.booleans()}
        return schema | draw(st.fixed_dictionaries({"items": inner}, optional=optional))
    schema["properties"] = draw(st.dictionaries(NAMES, inner, max_size=3))
    schema["required"] = [name for name in schema["properties"] if draw(st.booleans())]
    if draw(_SIZES) == 3:
        return schema | {"additionalProperties": draw(inner), "required": draw(st.lists(NAMES, max_size=2))}
    return schema | draw(st.sampled_from([{}, {"additionalProperties": False}]))


TYPES = st.fixed_dictionaries({"RootHoney": _schemas(3, ["OtherHoney"]), "OtherHoney": _schemas(1, [])})


def load(schemas):
    guest = Guest({"types": {name: compile_validator(schema) for name, schema in schemas.items()}})
    assert guest.faults == {}
    return guest


def errors(schema, payloads, **others):
    return load({"RootHoney": schema, **others}).call("check", type="RootHoney", payloads=payloads)["errors"]


def fits(schema, payloads, **others):
    return [error is None for error in errors(schema, payloads, **others)]
