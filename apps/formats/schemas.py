"""Pieces of JSON Schema, from which the shapes of files are made."""

from apps.formats.files import Json

TEXT: Json = {"type": "string"}
WORDS: Json = {"type": "string", "pattern": r"\S"}
OBJECT: Json = {"type": "object"}
COUNT: Json = {"type": "integer", "minimum": 0}
MS: Json = {"type": "integer", "minimum": 1, "maximum": 10**13}
FLAG: Json = {"type": "boolean"}
TRUE: Json = {"const": True}
KEY: Json = {"type": "string", "pattern": r"^[A-Za-z0-9][\w-]{0,79}\Z"}
SKILL_NAME: Json = {"type": "string", "pattern": r"^(?=.{1,64}\Z)[a-z0-9]+(-[a-z0-9]+)*\Z"}


def group(required: dict[str, Json], optional: dict[str, Json] | None = None) -> Json:
    properties = (optional or {}) | required
    return {"type": "object", "required": list(required), "properties": properties, "additionalProperties": False}


def list_of(item: Json, least: int = 0, most: int = 1000) -> Json:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def map_of(value: Json, key: Json = TEXT) -> Json:
    return {"type": "object", "additionalProperties": value, "propertyNames": key}


def text_or(other: Json, text: Json = TEXT) -> Json:
    return {"if": TEXT, "then": text, "else": other}
