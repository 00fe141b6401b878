"""A site is a stranger: its replies are checked before they are used, and its words cannot steer a terminal."""

from typing import Any

from jsonschema import Draft202012Validator

from apps.signing.client import Client, Failure
from apps.wording import _

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
NUMBER: Schema = {"type": "integer"}
TOKEN = TEXT | {"pattern": "^[0-9a-f]{32}$"}


def having(**fields: Schema) -> Schema:
    """A newer site may send more."""
    return {"type": "object", "required": list(fields), "properties": fields}


def many(each: Schema) -> Schema:
    return {"type": "array", "items": each}


def maybe(schema: Schema) -> Schema:
    return {"anyOf": [{"type": "null"}, schema]}


CARD = having(id=NUMBER, project=TEXT, role=TEXT, cells=many(NUMBER), text=TEXT)


def fits(schema: Schema, value: Any) -> bool:
    return Draft202012Validator(schema).is_valid(value)


def expect(client: Client, schema: Schema, said: Any) -> Any:
    if not fits(schema, said):
        raise unexpected(client)
    return said


def unexpected(client: Client) -> Failure:
    message = _("%(site)s sent something that this Waggle cannot read. Update Waggle, or try later.", site=client.url)
    return Failure("not_waggle", message)


def one_line(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text[:1000])
