"""Mistakes that read like a model's own: those of the gate's mutants that leave tidy code, and unasked-for tidying."""

from collections.abc import Iterator, Mapping

from tree_sitter import Node

from apps.formats.files import Json
from apps.formats.honey import types_of
from apps.gate.bees.mutants import Mutant, changes_to
from apps.gate.bees.source import Source, text_of

_MOST_PLACES = 200
# Nobody divides where they meant to multiply, or subtracts from a text.
_LIKELY_OPERATORS = {
    "+": {"-"},
    "-": {"+"},
    "<": {"<="},
    "<=": {"<"},
    ">": {">="},
    ">=": {">"},
    "&&": {"||"},
    "||": {"&&"},
    "??": {"||"},
    "+=": {"="},
    "||=": {"="},
    "??=": {"="},
}
# Any other, such as `trimStart`, is so rare in a right Bee that it would mark a trap.
_EVERYDAY_METHODS = {"min", "max", "floor", "ceil", "some", "every", "push", "replace", "toLowerCase", "find"}
_LARGEST_MISCOUNT = 130
_TIDYINGS = {
    "string": ("%s.trim()", "%s.toLowerCase()"),
    "integer": ("Math.max(0, %s)",),
    "number": ("Math.max(0, %s)", "Math.round(%s)"),
    "array": ("%s.filter(Boolean)", "[...new Set(%s)]"),
}
# Where a name is read, unless it has this role there.
_READERS = {
    "arguments": "",
    "member_expression": "property",
    "variable_declarator": "name",
    "for_in_statement": "left",
    "binary_expression": "operator",
}
_TEXTS = ("string", "template_string")
_VALUES = ("true", "false", "regex", "call_expression", "unary_expression")
_OPERATIONS = ("binary_expression", "augmented_assignment_expression", "update_expression")
_STATEMENTS = ("expression_statement", "if_statement", "break_statement", "continue_statement")


def _whole_lines(node: Node, code: bytes) -> tuple[int, int] | None:
    """If it has them to itself, and its block would not be left empty."""
    start, end = code.rfind(b"\n", 0, node.start_byte) + 1, code.find(b"\n", node.end_byte) + 1
    block = node.parent
    if not end or code[start : node.start_byte].strip() or code[node.end_byte : end].strip():
        return None
    if not block or block.type != "statement_block" or sum(each.type != "comment" for each in block.named_children) < 2:
        return None
    is_explained = node.prev_named_sibling and node.prev_named_sibling.type == "comment"
    return None if is_explained else (start, end)


def _leaves_a_husk(node: Node) -> bool:
    """Cut down to a part of itself, it would read `(name).trim()`, or `list;`."""
    around = node.parent
    if not around or node.type in ("true", "false"):
        return False
    if around.type == "parenthesized_expression":
        return not (around.parent and around.parent.type.endswith("_statement"))
    return around.type in ("expression_statement", "for_statement")


def _edits(node: Node, code: bytes) -> Iterator[tuple[int, int, str, bool]]:
    """Each with whether it is a likely mistake, and not merely a tidy one."""
    if node.type in _STATEMENTS and (lines := _whole_lines(node, code)):
        yield *lines, "", node.type == "if_statement"
    if node.type == "number":
        yield from ((node.start_byte, node.end_byte, str(each), each < 3) for each in _other_numbers(node))
    if node.type not in _VALUES + _OPERATIONS:
        return
    for part, text in changes_to(node):
        if node.type in _OPERATIONS and part != node:
            if text == "-" and any(each.type in _TEXTS for each in node.named_children):
                continue
            yield part.start_byte, part.end_byte, text, text in _LIKELY_OPERATORS.get(text_of(part), ())
        elif part.type == "property_identifier":
            if text in _EVERYDAY_METHODS or f".{text}(".encode() in code:
                yield part.start_byte, part.end_byte, text, True
        elif not text.startswith("(") and not (part == node and _leaves_a_husk(node)):
            yield part.start_byte, part.end_byte, text.strip(), part.type not in ("regex_pattern", "!")


def _other_numbers(node: Node) -> list[int]:
    """Nobody writes `599999` for ten minutes, `x + 0`, `x * 1` or `toString(3)`."""
    if not (text_of(node).isdigit() and len(text_of(node)) < 16 and node.parent):
        return []
    number, call = int(text_of(node)), node.parent.parent if node.parent.type == "arguments" else None
    if call and text_of(call.child_by_field_name("function")).endswith(("toString", "parseInt")):
        return []
    if number >= 10 and number % 10 == 0:
        others = [number * 10, number // 10]
    else:
        others = [number + 1, number - 1] if number < _LARGEST_MISCOUNT else []
    operator = text_of(node.parent.child_by_field_name("operator")).removesuffix("=")
    least = 2 if operator in ("*", "/", "%", "**") else 1 if operator in ("+", "-") else 0
    return [each for each in others if each >= least]


def slips_of(source: Source) -> Iterator[tuple[Mutant, bool]]:
    """Each with whether it is a likely one."""
    code = source.text.encode(errors="replace")
    places = [each for each in source.logic if each[0].type in ("number", *_VALUES, *_OPERATIONS, *_STATEMENTS)]
    for node, probe in places[:: len(places) // _MOST_PLACES + 1]:
        yield from ((Mutant(start, end, text, probe), is_likely) for start, end, text, is_likely in _edits(node, code))


def _field_read_by(node: Node) -> str | None:
    parent = node.parent
    if not parent or parent.type not in _READERS or parent.child_by_field_name(_READERS[parent.type]) == node:
        return None
    # `text.trim().trim()` and `Math.round(Math.round(n))` would show.
    around = parent.parent if parent.type == "arguments" else parent
    if any(word in text_of(around) for word in ("trim", "Case", "Math.", "Set", "filter", "length")):
        return None
    if node.type == "member_expression":
        return text_of(node.child_by_field_name("property"))
    return text_of(node) if node.type == "identifier" else None


def tidyings_of(source: Source, fields: Mapping[str, Json]) -> Iterator[Mutant]:
    """Where it reads one of these fields of its input, it cleans the value up first. Tests seldom rule that out."""
    for node, probe in source.logic:
        if node.type in ("identifier", "member_expression") and (schema := fields.get(_field_read_by(node) or "")):
            for form in (form for kind in types_of(schema) for form in _TIDYINGS.get(kind, ())):
                yield Mutant(node.start_byte, node.end_byte, form % text_of(node), probe)
