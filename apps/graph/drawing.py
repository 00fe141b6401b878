"""Lays out a neighbourhood: three columns for a wide screen, and one for a phone."""

from dataclasses import dataclass, field
from itertools import accumulate
from unicodedata import east_asian_width

from apps.graph.nodes import BACKWARDS, Neighbourhood, Node

_BOX, _STEP, _TITLE, _GAP = 48, 56, 26, 10
_PADDING, _LETTER = 44, 8
_COLUMN, _BETWEEN, _NARROW, _INDENT = 280, 44, 320, 28


@dataclass
class Group:
    """The neighbours that a node has by one relation, in one direction."""

    key: str
    title: str
    is_outward: bool
    nodes: list[Node] = field(default_factory=list)
    more: int = 0
    """How many are not drawn."""


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    width: int
    node: Node | None
    """None for the link to the rest of its group."""
    line: str = ""

    @property
    def label(self) -> str:
        """SVG does not wrap text. A Chinese letter takes the room of two."""
        text, room = self.node.label if self.node else "", (self.width - _PADDING) / _LETTER
        widths = accumulate(2 if east_asian_width(letter) in "WF" else 1 for letter in text[:200])
        fitting = sum(width <= room for width in widths)
        return text if fitting == len(text) else f"{text[: fitting - 1]}…"


@dataclass(frozen=True)
class Placed:
    group: Group
    x: int
    y: int
    boxes: list[Box]


@dataclass(frozen=True)
class Drawing:
    name: str
    width: int
    height: int
    centre: Box
    groups: list[Placed]


def groups_of(near: Neighbourhood) -> list[Group]:
    """Those that point at the node come first."""
    groups: dict[str, Group] = {}
    for source, relation, target in sorted(near.edges, key=lambda edge: edge.source == near.node):
        is_outward = source == near.node
        key, title = (relation.value, relation.label) if is_outward else (f"-{relation}", BACKWARDS[relation])
        groups.setdefault(key, Group(key, str(title), is_outward)).nodes.append(target if is_outward else source)
    return list(groups.values())


def _height(groups: list[Group]) -> int:
    return sum(_TITLE + _STEP * (len(group.nodes) + bool(group.more)) + _GAP for group in groups)


def _column(groups: list[Group], x: int, y: int, width: int, line: str) -> list[Placed]:
    """`line` is the path of a box's edge, with `{y}` for the height of its middle."""
    placed = []
    for group in groups:
        nodes = [*group.nodes, *([None] if group.more else [])]
        tops = (y + _TITLE + _STEP * row for row in range(len(nodes)))
        boxes = [
            Box(x, top, width, node, line.format(y=top + _BOX // 2)) for top, node in zip(tops, nodes, strict=True)
        ]
        placed.append(Placed(group, x, y + _TITLE - 8, boxes))
        y += _height([group])
    return placed


def _wide(node: Node, inward: list[Group], outward: list[Group]) -> Drawing:
    height = max(_height(inward), _height(outward), _STEP)
    middle, left, right = (height + _TITLE - _GAP) // 2, _COLUMN + _BETWEEN, 2 * _COLUMN + _BETWEEN
    first, second, last = left - _BETWEEN // 2, right + _BETWEEN // 2, right + _BETWEEN
    arriving = f"M{_COLUMN} {{y}}H{first - 8}V{middle}H{left}"
    leaving = f"M{right} {middle}H{second - 4}V{{y}}H{last}"
    groups = _column(inward, 0, (height - _height(inward)) // 2, _COLUMN, arriving)
    groups += _column(outward, last, (height - _height(outward)) // 2, _COLUMN, leaving)
    return Drawing("wide", last + _COLUMN, height + _GAP, Box(left, middle - _BOX // 2, _COLUMN, node), groups)


def _narrow(node: Node, inward: list[Group], outward: list[Group]) -> Drawing:
    top, spine, width = _height(inward) + _GAP * bool(inward), _INDENT // 3, _NARROW - _INDENT
    groups = _column(inward, _INDENT, 0, width, f"M{_INDENT} {{y}}H{spine}V{top}")
    groups += _column(outward, _INDENT, top + _STEP, width, f"M{spine} {top + _BOX}V{{y}}H{_INDENT}")
    return Drawing("narrow", _NARROW, top + _STEP + _height(outward), Box(0, top, _NARROW, node), groups)


def drawings(node: Node, groups: list[Group]) -> list[Drawing]:
    inward, outward = ([group for group in groups if group.is_outward == way] for way in (False, True))
    return [_wide(node, inward, outward), _narrow(node, inward, outward)]
