"""The small mistakes that are planted in a Bee, one at a time."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from apps.gate.bees.source import LOGICAL, Source, number_of, text_of

Change = tuple[Node, str]

_OPERATORS = {
    "+": ["-"],
    "-": ["+"],
    "*": ["/"],
    "/": ["*"],
    "%": ["*"],
    "**": ["*"],
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "==": ["!="],
    "!=": ["=="],
    "===": ["!=="],
    "!==": ["==="],
    "&&": ["||"],
    "||": ["&&"],
    "??": ["||"],
    "&": ["|"],
    "|": ["&"],
    "^": ["|"],
    "<<": [">>"],
    ">>": ["<<"],
    "+=": ["-=", "="],
    "-=": ["+="],
    "*=": ["/="],
    "/=": ["*="],
    "%=": ["*="],
    "||=": ["="],
    "??=": ["="],
    "++": ["--"],
    "--": ["++"],
}
_OPPOSITES = [
    ("min", "max"),
    ("floor", "ceil"),
    ("some", "every"),
    ("startsWith", "endsWith"),
    ("padStart", "padEnd"),
    ("trimStart", "trimEnd"),
    ("toLowerCase", "toUpperCase"),
    ("indexOf", "lastIndexOf"),
    ("find", "findLast"),
    ("findIndex", "findLastIndex"),
    ("push", "unshift"),
    ("pop", "shift"),
]
_METHODS = {one: [other] for pair in _OPPOSITES for one, other in (pair, pair[::-1])} | {
    "round": ["floor", "ceil"],
    "trunc": ["round"],
    "trim": ["trimStart", "trimEnd"],
    "replaceAll": ["replace"],
    "includes": ["startsWith"],
}
# A call to one of these is left out: the first kind leaves its receiver, and the second its argument.
_REFINEMENTS = {"trim", "toLowerCase", "toUpperCase", "normalize", "replace", "replaceAll", "substring"}
_REFINEMENTS |= {"filter", "sort", "toSorted", "reverse", "toReversed", "slice", "flat", "concat"}
_ADJUSTMENTS = {"abs", "round", "floor", "ceil", "trunc", "sqrt"}
_PATTERN_PARTS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|.", re.DOTALL)


class Mutant(NamedTuple):
    start: int
    end: int
    text: str
    probe: int | None
    """A case that does not pass this probe never reaches the change."""


def _part(node: Node, name: str) -> Node:
    # A tree with a syntax error in it may lack any part.
    return node.child_by_field_name(name) or node


def _operator(node: Node) -> Iterator[Change]:
    operator = _part(node, "operator")
    yield from ((operator, each) for each in _OPERATORS.get(text_of(operator), []))
    if text_of(operator) in LOGICAL:
        yield from ((node, text_of(_part(node, side))) for side in ("left", "right"))


def _unary(node: Node) -> Iterator[Change]:
    if text_of(operator := _part(node, "operator")) in ("!", "-", "~"):
        yield operator, " "


def _decision(node: Node) -> Iterator[Change]:
    yield from ((_part(node, "condition"), each) for each in ("(true)", "(false)"))


def _loop(node: Node) -> Iterator[Change]:
    yield _part(node, "body"), "{ break; }"


def _number(node: Node) -> Iterator[Change]:
    if (number := number_of(node)) is not None:
        yield from ((node, str(each) if each >= 0 else f"({each})") for each in (number + 1, number - 1))


def _text(node: Node) -> Iterator[Change]:
    if not (node.parent and node.parent.type == "call_expression"):
        yield node, '""' if len(text_of(node)) > 2 else '"x"'


def _pattern(node: Node) -> Iterator[Change]:
    pattern, flags = _part(node, "pattern"), node.child_by_field_name("flags")
    yield from ((flags, text_of(flags).replace(flag, "")) for flag in "gi" if flags and flag in text_of(flags))
    parts = _PATTERN_PARTS.findall(text_of(pattern))
    for at, part in enumerate(parts[:40]):
        changed = {"^": "", "$": "", "+": "", "*": "+"}.get(part, part)
        if part in (r"\d", r"\s", r"\w", r"\D", r"\S", r"\W"):
            changed = part.swapcase()
        elif part.startswith("["):
            changed = f"[{part[2:]}" if part.startswith("[^") else f"[^{part[1:]}"
        if changed != part and (whole := "".join([*parts[:at], changed, *parts[at + 1 :]])):
            yield pattern, whole


def _call(node: Node) -> Iterator[Change]:
    callee = _part(node, "function")
    if callee.type != "member_expression":
        return
    method, receiver = _part(callee, "property"), text_of(_part(callee, "object"))
    yield from ((method, each) for each in _METHODS.get(text_of(method), []))
    if text_of(method) in _REFINEMENTS:
        yield node, receiver
    elif text_of(method) in _ADJUSTMENTS and receiver == "Math":
        yield node, text_of(_part(node, "arguments"))


def _list(node: Node) -> Iterator[Change]:
    if node.named_child_count:
        yield node, "[]"


def _omission(node: Node) -> Iterator[Change]:
    yield node, ";"


_MISTAKES: dict[str, Callable[[Node], Iterator[Change]]] = {
    **dict.fromkeys(("binary_expression", "augmented_assignment_expression", "update_expression"), _operator),
    **dict.fromkeys(("if_statement", "ternary_expression"), _decision),
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement"), _loop),
    **dict.fromkeys(("expression_statement", "throw_statement", "break_statement", "continue_statement"), _omission),
    **dict.fromkeys(("string", "template_string"), _text),
    "unary_expression": _unary,
    "number": _number,
    "regex": _pattern,
    "call_expression": _call,
    "array": _list,
    "true": lambda node: iter([(node, "false")]),
    "false": lambda node: iter([(node, "true")]),
}


def changes_to(node: Node) -> Iterator[Change]:
    return _MISTAKES[node.type](node)


def mutants_of(source: Source, most: int) -> tuple[list[Mutant], bool]:
    """At most this many, spread evenly through the code, and whether that is all of them."""
    places = [(node, probe) for node, probe in source.logic if node.type in _MISTAKES]
    chosen = places[:: len(places) // most + 1]
    found = [
        Mutant(part.start_byte, part.end_byte, text, probe) for node, probe in chosen for part, text in changes_to(node)
    ]
    count = min(most, len(found))
    return [found[index * len(found) // count] for index in range(count)], len(found) <= most > len(places)
