"""Mistakes that read like a model's own. They are those of the gate's mutants that leave tidy code behind."""

from collections.abc import Iterator

from tree_sitter import Node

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
_TEXTS = ("string", "template_string")
_CHECKED_AS_THEY_ARE = ("number", "true", "false", "regex", "call_expression", "unary_expression")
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


def _edits(node: Node, code: bytes) -> Iterator[tuple[int, int, str, bool]]:
    """Each with whether it is a likely mistake, and not merely a tidy one."""
    if node.type in _STATEMENTS and (lines := _whole_lines(node, code)):
        yield *lines, "", node.type == "if_statement"
    if node.type not in _CHECKED_AS_THEY_ARE + _OPERATIONS:
        return
    for part, text in changes_to(node):
        if node.type in _OPERATIONS and part != node:
            if text == "-" and any(each.type in _TEXTS for each in node.named_children):
                continue
            yield part.start_byte, part.end_byte, text, text in _LIKELY_OPERATORS.get(text_of(part), ())
        elif node.type == "number":
            if _reads_well(node, text):
                yield part.start_byte, part.end_byte, text, text_of(node) in ("0", "1", "2")
        elif not text.startswith("("):
            yield part.start_byte, part.end_byte, text.strip(), part.type not in ("regex_pattern", "!")


def _reads_well(number: Node, text: str) -> bool:
    """`x + 0`, `x * 1` and `1.1000000000000001` would not have been written."""
    operator = text_of(number.parent.child_by_field_name("operator")) if number.parent else ""
    is_idle = (text == "0" and operator in ("+", "-", "+=", "-=", "*", "/", "%")) or (
        text == "1" and operator in ("*", "/", "%", "**")
    )
    return text.isdigit() and text_of(number).isdigit() and not is_idle


def slips_of(source: Source) -> Iterator[tuple[Mutant, bool]]:
    """Each with whether it is a likely one."""
    code = source.text.encode(errors="replace")
    places = [
        (node, probe) for node, probe in source.logic if node.type in _CHECKED_AS_THEY_ARE + _OPERATIONS + _STATEMENTS
    ]
    for node, probe in places[:: len(places) // _MOST_PLACES + 1]:
        yield from ((Mutant(start, end, text, probe), is_likely) for start, end, text, is_likely in _edits(node, code))
