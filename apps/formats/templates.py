"""Parses templates into nodes, which the guest fills for Dances and the runtime fills for feeds.

["value", json]             no placeholder inside
["path", keys, optional]    exactly one placeholder; it keeps its type
["text", nodes]             pieces to join
["list", nodes]
["object", [[key, node]]]
["optional", node]          only in feeds: skipped when it has no value
"""

import re
from collections.abc import Iterator

from apps.formats.files import Json
from apps.wording import _

Node = list[Json]

OPERATORS = ("not", "in", "lt", "lte", "gt", "gte", "contains")
_PLACEHOLDER = re.compile(r"\$\{([^{}]*)\}")
_PATH = re.compile(r"\s*([\w-]+(?:\.[\w-]+)*)(\??)\s*")


class BadTemplate(ValueError):
    pass


def _placeholder(inside: str) -> Node:
    found = _PATH.fullmatch(inside)
    if not found:
        raise BadTemplate(
            _(
                "“${%(text)s}” is not a plain path. Write one such as ${input.items.0}; anything computed needs a Bee.",
                text=inside[:80],
            )
        )
    return ["path", found[1].split("."), bool(found[2])]


def parse(template: Json) -> Node:
    if isinstance(template, str) and _PLACEHOLDER.search(template):
        pieces = enumerate(_PLACEHOLDER.split(template))
        parts = [_placeholder(text) if index % 2 else ["value", text] for index, text in pieces if text or index % 2]
        return parts[0] if len(parts) == 1 else ["text", parts]
    if isinstance(template, list):
        items = [parse(item) for item in template]
        if any(item[0] != "value" for item in items):
            return ["list", items]
    if isinstance(template, dict):
        fields: list[Json] = [[key, parse(item)] for key, item in template.items()]
        if any(item[0] != "value" for _key, item in fields):
            return ["object", fields]
    return ["value", template]


def _is_optional(template: Json) -> bool:
    return isinstance(template, dict) and template.keys() == {"optional"}


def _has_operator(template: Json) -> bool:
    return isinstance(template, dict) and not template.keys().isdisjoint(OPERATORS)


def parse_operand(template: Json) -> Node:
    """A template that may be wrapped in `{"optional": …}`."""
    if _is_optional(template):
        return ["optional", parse(template["optional"])]
    return parse(template)


def parse_source(source: Json) -> Node:
    """A multiplicity's list: a template, or a path such as `$.items` into the step's input, which is called `given`."""
    is_path = isinstance(source, str) and (source == "$" or source.startswith("$."))
    return parse(f"${{given{source[1:]}}}" if is_path else source)


def item_template(multiplicity: Json) -> Json:
    """The payload that each child is given. It may be written as a whole Honey."""
    template = multiplicity.get("inputTemplate", "${item}")
    is_honey = isinstance(template, dict) and template.keys() == {"type", "payload"}
    return template["payload"] if is_honey and str(template["type"]).endswith("Honey") else template


def parse_where(where: Json) -> list[tuple[str, str, Node]]:
    """Conditions as (field, operator, operand). The operator is settled here, so no value can ever become one."""
    if not isinstance(where, dict):
        raise BadTemplate(_("“where” must be written out as an object of fields, not as one placeholder."))
    conditions = []
    for name, wanted in where.items():
        if _is_optional(wanted) and _has_operator(wanted["optional"]):
            wanted = {operator: {"optional": operand} for operator, operand in wanted["optional"].items()}
        if not _has_operator(wanted):
            wanted = {"is": wanted}
        elif wanted.keys() - set(OPERATORS):
            raise BadTemplate(unknown_operator(name))
        conditions += [(name, operator, parse_operand(operand)) for operator, operand in wanted.items()]
    return conditions


def unknown_operator(field: str) -> str:
    return _("“where.%(field)s” must be a value or use one of: %(all)s.", field=field, all=", ".join(OPERATORS))


def placeholders(node: Node) -> Iterator[list[str]]:
    match node:
        case ["path", keys, _optional]:
            yield keys
        case ["optional", inner]:
            yield from placeholders(inner)
        case ["text" | "list", parts]:
            for part in parts:
                yield from placeholders(part)
        case ["object", fields]:
            for _key, part in fields:
                yield from placeholders(part)
