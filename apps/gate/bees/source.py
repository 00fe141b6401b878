"""A Bee's source, parsed: the parts that are logic, the constants in it, and a copy that notes where it has been."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from apps.formats.files import Json

LOGICAL = ("&&", "||", "??")
_TEXTS = ("string", "template_string")
_BODIES = ("program", "statement_block", "switch_case", "switch_default")
_UNPROBED = ("comment", "hash_bang_line", "function_declaration", "generator_function_declaration")
_LONGEST_CONSTANT = 24
_IN_A_FORMULA = {
    *("program", "comment", "export_statement", "class", "class_declaration", "class_body", "method_definition"),
    *("formal_parameters", "object_pattern", "pair_pattern", "shorthand_property_identifier_pattern"),
    *("statement_block", "return_statement", "lexical_declaration", "variable_declarator"),
    *("identifier", "property_identifier", "shorthand_property_identifier", "member_expression"),
    *("binary_expression", "parenthesized_expression", "object", "pair", "array", "number", "true", "false", "null"),
    *("string", "string_fragment", "template_string", "template_substitution"),
}


@cache
def _javascript() -> Language:
    return Language(tree_sitter_javascript.language())


def parsed(source: bytes) -> Node:
    return Parser(_javascript()).parse(source).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def number_of(node: Node) -> float | None:
    written = text_of(node).replace("_", "")
    with suppress(ValueError, OverflowError):
        number = float(int(written, 0) if written[:2].lower() in ("0x", "0o", "0b") else written)
        return (int(number) if number.is_integer() else number) if abs(number) < 2**53 else None
    return None


def _key(pair: Node) -> str:
    return text_of(pair.child_by_field_name("key")).strip("\"'") if pair.type == "pair" else ""


@dataclass
class _Place:
    node: Node
    probe: int | None
    """The innermost probe that is passed on the way here."""
    refusing: bool
    """Inside a `throw` or an `errorHoney`, where text is wording."""


@dataclass
class Source:
    text: str
    names: Collection[str] = ()
    """Texts that the format demands, such as a Honey's type. They are not logic."""
    logic: list[tuple[Node, int | None]] = field(default_factory=list)
    """Each node outside wording, with its probe."""
    branches: list[int] = field(default_factory=list)
    """The probes that each stand for one way through a decision."""

    def __post_init__(self) -> None:
        self._bytes = self.text.encode(errors="replace")
        # No text can hold its own hash, so the Bee cannot name its probes.
        self.probes = f"p{hashlib.sha256(self._bytes).hexdigest()[:16]}"
        self._count = 0
        self._insertions: list[tuple[int, str]] = []
        self._root = parsed(self._bytes)
        self._read(self._root)

    @property
    def every_probe(self) -> frozenset[int]:
        return frozenset(range(1, self._count + 1))

    @cached_property
    def is_formula(self) -> bool:
        """It decides, calls, changes and catches nothing. So it has one path, keeps nothing, and sees no stack."""
        todo = [self._root]
        while todo and todo[-1].type in _IN_A_FORMULA:
            todo += todo.pop().named_children
        return not (todo or self.branches or self._root.has_error)

    def replaced(self, start: int, end: int, text: str) -> str:
        return (self._bytes[:start] + text.encode() + self._bytes[end:]).decode()

    @cached_property
    def probed(self) -> str:
        # A first line that starts with #! becomes a comment of the same length.
        text = b"//" + self._bytes[2:] if self._bytes.startswith(b"#!") else self._bytes
        pieces, done = [f"export const {self.probes} = [];".encode()], 0
        for at, insertion in self._insertions:
            pieces += [text[done:at], insertion.encode()]
            done = at
        return b"".join([*pieces, text[done:]]).decode()

    @cached_property
    def constants(self) -> list[Json]:
        return list(dict.fromkeys(self._constants()))

    def _constants(self) -> Iterator[Json]:
        for node, _probe in self.logic:
            if node.type == "number" and (number := number_of(node)) is not None:
                yield -number if node.parent and text_of(node.parent).startswith("-") else number
            elif node.type == "string_fragment" or (node.type == "property_identifier" and _is_table_key(node)):
                yield text_of(node)
            elif node.type == "regex_pattern":
                yield from (each for each in text_of(node) if each not in "\\[]()^$*+?{}|")

    @property
    def hints(self) -> list[Json]:
        """Short enough that an input made from one quotes no code, and carries no message from the Builder."""
        return [each for each in self.constants if not isinstance(each, str) or len(each) <= _LONGEST_CONSTANT]

    def _is_wording(self, place: _Place) -> bool:
        node = place.node
        if node.type in _TEXTS:
            return place.refusing or text_of(node)[1:-1] in self.names
        if node.type == "variable_declarator":
            return text_of(node.child_by_field_name("name")) == "reportHoney"
        return _key(node) == "reportHoney" or (place.refusing and _key(node) == "message")

    def _probe(self, *, branch: bool) -> tuple[int, str]:
        self._count += 1
        self.branches += [self._count] if branch else []
        return self._count, f"{self.probes}[{self._count}]=1"

    def _read(self, root: Node) -> None:
        """In the order of the text, and with no recursion, because a long sum is a deep tree."""
        todo: list[tuple[int, str] | _Place] = [_Place(root, None, False)]
        while todo:
            if not isinstance(place := todo.pop(), _Place):
                self._insertions.append(place)
            elif not self._is_wording(place):
                self.logic.append((place.node, place.probe))
                todo += reversed(list(self._inside(place)))

    def _inside(self, place: _Place) -> Iterator[tuple[int, str] | _Place]:
        """Each child, between whatever is inserted around it."""
        node, ways = place.node, dict[str, int]()
        refusing = place.refusing or node.type == "throw_statement" or _key(node) == "errorHoney"
        is_way = node.type in ("switch_case", "switch_default") or bool(
            node.parent and node.parent.type == "catch_clause"
        )
        for index, child in enumerate(node.children):
            if not child.is_named:
                continue
            role, before, after = node.field_name_for_child(index) or "", "", ""
            probe = ways.get(role, place.probe)
            if role == "condition" and node.type in ("if_statement", "ternary_expression"):
                (ways["consequence"], yes), (ways["alternative"], no) = (self._probe(branch=True) for _way in "yn")
                before, after = "((", f")?({yes},true):({no},false))"
            elif role == "right" and text_of(node.child_by_field_name("operator")) in LOGICAL:
                probe, mark = self._probe(branch=True)
                before, after = f"({mark},", ")"
            elif node.type in _BODIES and role != "value" and child.type not in _UNPROBED:
                probe, mark = self._probe(branch=is_way)
                before, is_way = f";{mark};", False
            yield from [(child.start_byte, before)] if before else []
            yield _Place(child, probe, refusing)
            yield from [(child.end_byte, after)] if after else []


def _is_table_key(node: Node) -> bool:
    """A key whose value is written out, as in a table of prices by name."""
    value = node.parent.child_by_field_name("value") if node.parent and node.parent.type == "pair" else None
    return value is not None and value.type in ("number", "string", "true", "false", "array")
