"""Cuts a document from outside down to what a Honey type names. Whether the rest fits is for the kernel to say."""

import json
from collections.abc import Mapping

from apps.formats.files import Json
from apps.formats.honey import MAX_HONEY_BYTES, MAX_HONEY_DEPTH, choices_of, forms, types_of

# With room for the `__Result__` around it.
_MOST_BYTES, _DEEPEST = MAX_HONEY_BYTES - 512, MAX_HONEY_DEPTH - 2


class Unfit(ValueError):
    """Even trimmed, no Honey could hold it."""


def payload_of(document: Json, honey: str, schemas: Mapping[str, Json]) -> Json:
    payload = _trimmed(document, schemas[honey], schemas, 1)
    if (
        len(json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace"))
        > _MOST_BYTES
    ):
        raise Unfit
    return payload


def _trimmed(value: Json, schema: Json, schemas: Mapping[str, Json], depth: int) -> Json:
    if not isinstance(value, dict | list):
        return value
    if depth > _DEEPEST:
        raise Unfit
    options = forms(schema, schemas)
    if isinstance(value, list):
        form = next((each for each in options if "items" in each), None)
        kept = value[: int(form.get("maxItems", _MOST_BYTES))] if form else []
        return [_trimmed(item, form["items"], schemas, depth + 1) for item in kept if form]
    objects = [each for each in options if each.keys() & {"properties", "additionalProperties"}] or [{}]
    form = next((each for each in objects if _is_meant(value, each)), objects[0])
    typed = {key: form.get("properties", {}).get(key) or form.get("additionalProperties") for key in value}
    return {
        key: _trimmed(value[key], field, schemas, depth + 1)
        for key, field in typed.items()
        # Services send null for what is absent.
        if field and (value[key] is not None or _may_be_null(field, schemas))
    }


def _is_meant(value: Json, form: Json) -> bool:
    fields = [(value[key], choices_of(field)) for key, field in form.get("properties", {}).items() if key in value]
    return value.keys() >= set(form.get("required", [])) and all(held in allowed for held, allowed in fields if allowed)


def _may_be_null(schema: Json, schemas: Mapping[str, Json]) -> bool:
    return any("null" in types_of(form) or None in (choices_of(form) or []) for form in forms(schema, schemas))
