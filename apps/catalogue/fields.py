"""A Honey type in words that need no programming."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from apps.formats.files import Json
from apps.formats.honey import types_of
from apps.formats.sentences import briefly, spoken


def _limits(schema: Json) -> Iterator[str]:
    said = {
        "minimum": _("%(n)s or more"),
        "maximum": _("%(n)s or less"),
        "minLength": _("not empty") if schema.get("minLength") == 1 else _("at least %(n)s characters"),
        "maxLength": _("at most %(n)s characters"),
        "minItems": _("no fewer than %(n)s"),
        "maxItems": _("no more than %(n)s"),
        "pattern": _("written in a set way"),
        "uniqueItems": _("all different"),
    }
    return (words % {"n": schema[key]} for key, words in said.items() if schema.get(key, False) is not False)


def _kind(schema: Json, kind: str) -> str:
    if kind == "array":
        return _("a list (%(each)s)") % {"each": in_words(schema["items"])} if "items" in schema else _("a list")
    if kind == "object":
        fields = [f"{spoken(name)}: {in_words(each)}" for name, each in schema.get("properties", {}).items()]
        if others := schema.get("additionalProperties"):
            fields.append(_("any name: %(each)s") % {"each": in_words(others)})
        return _("a group (%(fields)s)") % {"fields": "; ".join(fields)} if fields else _("nothing")
    plain = {"string": _("text"), "number": _("a number"), "integer": _("a whole number"), "boolean": _("yes or no")}
    return plain.get(kind, _("nothing"))


def in_words(schema: Json) -> str:
    if "$ref" in schema:
        return str(schema["$ref"])
    listed = [schema["const"]] if "const" in schema else schema.get("enum", [])
    ways = [*map(briefly, listed)] or [*map(in_words, schema.get("anyOf", []))]
    ways = ways or [_kind(schema, kind) for kind in types_of(schema)]
    return _(", ").join([_(" or ").join(ways), *_limits(schema)])


def fields_of(schema: Json) -> list[Json]:
    """A type that is not a plain group of fields has one, with no name."""
    if not schema.get("properties") or schema.get("additionalProperties") or "anyOf" in schema:
        return [{"name": "", "label": "", "holds": in_words(schema), "is_required": True, "description": ""}]
    return [
        {
            "name": name,
            "label": spoken(name).capitalize(),
            "holds": in_words(each),
            "is_required": name in schema.get("required", []),
            "description": each.get("description", ""),
        }
        for name, each in schema["properties"].items()
    ]
