"""What makes a Honey type legal, beyond the shape of its file."""

from collections.abc import Iterator, Mapping

from apps.formats.files import Json
from apps.wording import _

MAX_HONEY_BYTES = 65_536
MAX_HONEY_DEPTH = 32


def record(**properties: Json) -> Json:
    return {"type": "object", "required": list(properties), "properties": properties}


STRING: Json = {"type": "string"}
BUILT_IN: dict[str, Json] = {
    "ErrorHoney": record(code=STRING, message=STRING),
    "ReportHoney": record(summary=STRING),
    "EmptyHoney": record(),
    "__Terminate__": record(reason=STRING),
    "__Opened__": record(),
    "__Joined__": record(),
    "__Left__": record(),
}


def manage_dance(inputs: list[str]) -> Json:
    """What the QueenBee takes, in an app whose Dances have these input types."""
    honeys = [record(type={"const": name}, payload={"$ref": name}) for name in [*inputs, "EmptyHoney"]]
    fields = {"danceName": STRING, "instanceId": STRING, "inputHoney": {"anyOf": honeys}}
    action = {"type": "string", "enum": ["create", "terminate", "list"]}
    return {"type": "object", "required": ["action"], "properties": {"action": action, **fields}}


def types_of(schema: Json) -> list[str]:
    named = schema.get("type", [])
    return [named] if isinstance(named, str) else list(named)


def forms(schema: Json, schemas: Mapping[str, Json]) -> list[Json]:
    """The plain alternatives of a legal schema, with references and `anyOf` opened out."""
    found, todo = [], [schema]
    # Each type is opened once: types that each name the next one twice would otherwise double the list.
    opened: set[str] = set()
    while todo:
        each = todo.pop()
        if "$ref" in each:
            todo += [] if each["$ref"] in opened else [schemas[each["$ref"]]]
            opened.add(each["$ref"])
        elif "anyOf" in each and "properties" not in each:
            todo += reversed(each["anyOf"])
        else:
            found.append(each)
    return found


def _children(schema: Json) -> Iterator[tuple[str, Json]]:
    yield from ((f"properties.{name}", child) for name, child in schema.get("properties", {}).items())
    yield from ((f"anyOf.{index}", child) for index, child in enumerate(schema.get("anyOf", [])))
    yield from ((key, schema[key]) for key in ("items", "additionalProperties") if isinstance(schema.get(key), dict))


def schema_faults(schema: Json, known: Mapping[str, Json], place: str = "schema") -> Iterator[str]:
    kinds, delegated = types_of(schema), schema.keys() & {"$ref", "anyOf", "enum", "const"}
    others = schema.get("additionalProperties", False)
    if not kinds and not delegated:
        yield _("“%(place)s” has no type. Give it a “type”.", place=place)
    if "$ref" in schema and schema["$ref"] not in known:
        yield _(
            "“%(place)s” refers to “%(name)s”, which is not a Honey of this app. Write the name of one, such as "
            "“TaskHoney”; references are never fetched.",
            place=place,
            name=schema["$ref"][:100],
        )
    if others is True or ("object" in kinds and not delegated and "properties" not in schema and not others):
        yield _(
            "“%(place)s” is an untyped object. List its “properties”, or give “additionalProperties” a schema.",
            place=place,
        )
    if "array" in kinds and not delegated and "items" not in schema:
        yield _("“%(place)s” is an untyped list. Give it “items”.", place=place)
    if "properties" in schema and others is False:
        for name in sorted(set(schema.get("required", [])) - schema["properties"].keys()):
            yield _("“%(place)s” requires “%(name)s”. Add it to “properties”.", place=place, name=name)
    for key, child in _children(schema):
        yield from schema_faults(child, known, f"{place}.{key}")


def is_circular(name: str, schemas: Mapping[str, Json]) -> bool:
    """Whether the type is defined as itself. Holding itself in a field or a list is fine."""
    seen: set[str] = set()
    todo = [schemas[name]]
    while todo:
        schema = todo.pop()
        todo += schema.get("anyOf", [])
        if (target := schema.get("$ref")) in schemas and target not in seen:
            seen.add(target)
            todo.append(schemas[target])
    return name in seen


def choices_of(form: Json) -> list[Json] | None:
    """None if the form does not list its values."""
    return [form["const"]] if "const" in form else form.get("enum")
