"""Checks the parts of feeds and store steps that name fields."""

from collections.abc import Iterable, Iterator, Mapping

from apps.formats.files import Json
from apps.formats.fit import INTEGER, Types, either
from apps.formats.templates import parse_operand, parse_where, unknown_operator
from apps.wording import _


def unknown_fields(types: Types, record_type: str, names: Iterable[str]) -> Iterator[str]:
    schema = types.named(record_type)
    for name in names:
        try:
            types.member(schema, name)
        except KeyError:
            yield _(
                "%(type)s has no field “%(field)s”. Add it there, or use one of: %(known)s.",
                type=record_type,
                field=name,
                known=", ".join(types.fields(schema)),
            )


def _condition_clash(types: Types, name: str, operator: str, given: Json, held: Json) -> str:
    if operator == "contains":
        return types.clash({"type": "array", "members": [given]}, held, f"where.{name}")
    if operator not in ("is", "in"):
        held = types.widened(held)
    # Null asks for the records that lack the field.
    held = either([held, {"type": "null"}])
    return types.clash(given, {"type": "array", "items": held} if operator == "in" else held, f"where.{name}")


def query_faults(types: Types, record_type: str, query: Json, scope: Mapping[str, Json]) -> Iterator[str]:
    """Faults in `where`, `orderBy` and `limit`. Raises BadTemplate."""
    for name, operator, operand in parse_where(query.get("where", {})):
        given = types.of(operand, scope)
        if unknown := list(unknown_fields(types, record_type, [name])):
            yield from unknown
            continue
        held = types.member(types.named(record_type), name)
        if reason := _condition_clash(types, name, operator, given, held):
            yield unknown_operator(name) if given and given.get("written") else reason
    if "limit" in query and (reason := types.clash(types.of(parse_operand(query["limit"]), scope), INTEGER, "limit")):
        yield reason
    order = parse_operand(query.get("orderBy", "added"))
    types.of(order, scope)
    computed = ("added", "count", "sum") if "totals" in query else ("added",)
    if order[0] == "value" and (name := str(order[1]).removeprefix("-")) not in computed:
        yield from unknown_fields(types, record_type, [name])
