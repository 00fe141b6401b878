"""One ES module: what it imports and exports, and its text without those statements.

The guest loads no modules, so each becomes a function. Every line keeps its number.
"""

import hashlib
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from apps.formats.pins import is_module
from apps.gate.bees.source import parsed, text_of

WHOLE = "*"
_Edit = tuple[int, int, str]
_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_CHANGED_IN = {
    "assignment_expression": "left",
    "augmented_assignment_expression": "left",
    "update_expression": "argument",
}
_BOUND_IN = {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_BOUND_IN |= dict.fromkeys(
    ("variable_declarator", "function_declaration", "generator_function_declaration", "class_declaration"), "name"
)
_LISTS = ("object_pattern", "array_pattern", "rest_pattern", "lexical_declaration", "variable_declaration")


class Import(NamedTuple):
    path: str
    name: str
    """WHOLE is the module's namespace."""


def _bound(node: Node | None) -> Iterator[str]:
    """The variables that a declaration, or the left of an assignment, sets."""
    todo = [node]
    while todo:
        if (node := todo.pop()) is None:
            continue
        if node.type in _NAMES:
            yield text_of(node)
        elif node.type in _BOUND_IN:
            todo.append(node.child_by_field_name(_BOUND_IN[node.type]))
        elif node.type in _LISTS:
            todo += node.named_children


def _word(node: Node | None) -> str:
    return text_of(node).strip("\"'")


def _parts(node: Node, *types: str) -> list[Node]:
    return [child for child in node.children if child.type in types]


def _renamed(node: Node, kind: str) -> Iterator[tuple[str, str]]:
    for each in _parts(node, kind):
        name = each.child_by_field_name("name")
        yield _word(name), _word(each.child_by_field_name("alias") or name)


class Module:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.needs: list[str] = []
        """Paths, in order. A package's name is given as a path that no file can have."""
        self.imports: dict[str, Import] = {}
        self.own: dict[str, str] = {}
        """The variable of each export of its own."""
        self.passed_on: dict[str, Import] = {}
        self.stars: list[str] = []
        text = text.removeprefix("\ufeff")
        self._bytes = (f"//{text[2:]}" if text.startswith("#!") else text).encode(errors="replace")
        # No text can hold its own hash, so the module cannot name its handle.
        self._handle = f"h{hashlib.sha256(self._bytes).hexdigest()[:16]}"
        self._root = parsed(self._bytes)
        self.is_understood = not self._root.has_error
        self._links: list[_Edit] = []
        self._exports: list[_Edit] = []
        for statement in _parts(self._root, "import_statement", "export_statement"):
            self._read(statement)
        for name in [name for name, variable in self.own.items() if variable in self.imports]:
            self.passed_on[name] = self.imports[self.own.pop(name)]

    def _read(self, statement: Node) -> None:
        if not (source := statement.child_by_field_name("source")):
            self._read_export(statement)
            return
        named, folder = _word(source), posixpath.dirname(self.path)
        path = posixpath.normpath(posixpath.join(folder, named)) if named.startswith(("./", "../")) else f"/{named}"
        self.needs.append(path)
        self._links.append((statement.start_byte, statement.end_byte, ";"))
        for clause in _parts(statement, "import_clause"):
            self.imports |= {text_of(each): Import(path, "default") for each in _parts(clause, "identifier")}
            for each in _parts(clause, "namespace_import"):
                self.imports[text_of(each.children[-1])] = Import(path, WHOLE)
            for each in _parts(clause, "named_imports"):
                self.imports |= {alias: Import(path, name) for name, alias in _renamed(each, "import_specifier")}
        for each in _parts(statement, "export_clause"):
            self.passed_on |= {alias: Import(path, name) for name, alias in _renamed(each, "export_specifier")}
        for each in _parts(statement, "namespace_export"):
            self.passed_on[_word(each.children[-1])] = Import(path, WHOLE)
        self.stars += [path for _star in _parts(statement, "*")]

    def _read_export(self, statement: Node) -> None:
        start, default = statement.start_byte, _parts(statement, "default")
        if declaration := statement.child_by_field_name("declaration"):
            self.own |= {"default" if default else name: name for name in _bound(declaration)}
            self._exports.append((start, declaration.start_byte, ";"))
        elif default and (value := statement.child_by_field_name("value")):
            self.own["default"] = f"{self._handle}_"
            self._exports += [(start, default[0].end_byte, f";const {self._handle}_ =")]
            self._exports += [(value.end_byte, value.end_byte, ";")]
        else:
            for clause in _parts(statement, "export_clause"):
                self.own |= {alias: name for name, alias in _renamed(clause, "export_specifier")}
            self._exports.append((start, statement.end_byte, ";"))

    def _edited(self, edits: Iterable[_Edit]) -> str:
        pieces, done = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            pieces += [self._bytes[done:start], text.encode(), b"\n" * self._bytes.count(b"\n", start, end)]
            done = end
        return b"".join([*pieces, self._bytes[done:]]).decode(errors="replace")

    def _variables(self) -> str:
        return "".join(f"let {name};" for name in self.imports)

    def alone(self) -> str:
        """Still a module, but one that imports nothing, so that the engine itself can judge its syntax."""
        return self._variables() + self._edited(self._links)

    def _announcements(self) -> Iterator[_Edit]:
        """Importers hold copies of its variables, so it tells them whenever it may have changed one."""
        exported, todo = set(self.own.values()), [self._root]
        while todo:
            todo += (node := todo.pop()).named_children
            if node.type in _CHANGED_IN and exported.intersection(
                _bound(node.child_by_field_name(_CHANGED_IN[node.type]))
            ):
                yield node.start_byte, node.start_byte, f" {self._handle}.announce("
                yield node.end_byte, node.end_byte, ")"

    def as_function(self, *, is_in_a_cycle: bool) -> str:
        """It links, yields, and then runs. In a cycle, others may read its variables before it has finished."""
        statements = (each for each in self._root.named_children if is_in_a_cycle and each.type != "comment")
        early = [(each.start_byte, each.start_byte, f";{self._handle}.announce();") for each in statements]
        # Of edits at one place, a closing bracket comes first and an opening one last.
        inner = list(self._announcements())
        edits = [*inner[1::2], *self._links, *self._exports, *early, *inner[::2]]
        getters = ",".join(f"()=>{variable}" for variable in self.own.values())
        setters = ",".join(f"({self._handle})=>{name}={self._handle}" for name in self.imports)
        linking = f"{self._variables()}{self._handle}.link([{getters}],[{setters}]);yield;"
        return f"async function*({self._handle}){{{linking}{self._edited(edits)}\n}}"


def imports_of(path: str, text: str) -> list[str]:
    return Module(path, text).needs if is_module(path) else []


def reached(roots: Iterable[str], files: Mapping[str, str]) -> list[str]:
    """Those of the files that these are, or import, directly or not."""
    found = list(dict.fromkeys(path for path in roots if path in files))
    for path in found:
        found += dict.fromkeys(each for each in imports_of(path, files[path]) if each not in found and each in files)
    return found
