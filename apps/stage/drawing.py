"""Where a scene's desks, seats and links go. Desks stand in one column, so the drawing is legible on a phone."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from apps.deliberation.scenes import Desk, Scene, Seat

MOST_NAMED = 16
WIDTH = 400
_HEADING, _GAP, _GUTTER, _PADDING = 36, 26, 26, 10
_LETTER, _LINE = 6.4, 16


class Grid(NamedTuple):
    radius: int
    across: int
    down: int


_NAMED, _COMPACT = Grid(22, 72, 88), Grid(14, 28, 32)


@dataclass(frozen=True)
class Spot:
    seat: Seat
    x: int
    y: int
    lines: list[str]


@dataclass(frozen=True)
class Table:
    desk: Desk
    title: str
    y: int
    height: int
    spots: list[Spot]
    about: list[str]
    """The lines below its title."""


@dataclass(frozen=True)
class Drawing:
    is_compact: bool
    left: int
    width: int
    height: int
    hexagon: str
    tables: list[Table]
    links: dict[tuple[str, str], str]
    """A path for each pair of desks."""

    def threads(self, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """An arch for each pair of seats that share a desk."""
        found, radius = {}, (_COMPACT if self.is_compact else _NAMED).radius
        desks = [{spot.seat.id: spot for spot in table.spots} for table in self.tables]
        for pair in dict.fromkeys(pairs):
            for spots in (each for each in desks if pair[0] != pair[1] and each.keys() >= set(pair)):
                one, other = spots[pair[0]], spots[pair[1]]
                top = min(one.y, other.y) - radius - 14 - abs(one.x - other.x) // 16
                found[pair] = f"M{one.x} {one.y - radius}Q{(one.x + other.x) // 2} {top} {other.x} {other.y - radius}"
        return found


def draw(scene: Scene) -> Drawing:
    is_compact = sum(len(desk.seats) for desk in scene.desks) > MOST_NAMED
    order = {desk.id: at for at, desk in enumerate(scene.desks)}
    pairs = [(desk.id, to) for desk in scene.desks for to in desk.links]
    left = _GUTTER if any(abs(order[source] - order[to]) > 1 for source, to in pairs) else 1
    grid, width, y = _COMPACT if is_compact else _NAMED, WIDTH - left - 1, 1
    tables: list[Table] = []
    for desk in scene.desks:
        about = _fitted(desk.about, int((width - 28) / _LETTER), 3) if desk.about else []
        top = y + _HEADING + _LINE * len(about)
        spots = _seated(desk.seats, grid, left + _PADDING, width - 2 * _PADDING, top)
        bottom = spots[-1].y + grid.radius + (12 if is_compact else 12 + 14 * _most_lines(spots)) if spots else top + 24
        tables.append(Table(desk, _fitted(desk.name, 26, 1)[0], y, bottom - y, spots, about))
        y = bottom + _GAP
    corners = (math.radians(30 + 60 * corner) for corner in range(6))
    hexagon = " ".join(f"{grid.radius * math.cos(each):.1f},{grid.radius * math.sin(each):.1f}" for each in corners)
    links = {pair: _link(tables, order[pair[0]], order[pair[1]], left) for pair in pairs}
    return Drawing(is_compact, left, width, y - _GAP + 1, hexagon, tables, links)


def _most_lines(spots: Sequence[Spot]) -> int:
    return max(len(spot.lines) for spot in spots if spot.y == spots[-1].y)


def _seated(seats: Sequence[Seat], grid: Grid, left: int, width: int, top: int) -> list[Spot]:
    """In rows of nearly equal length, each centred."""
    if not seats:
        return []
    columns = math.ceil(len(seats) / math.ceil(len(seats) / (width // grid.across)))
    is_named = grid is _NAMED
    across, spots = min(width // columns, 150) if is_named else grid.across, []
    for at, seat in enumerate(seats):
        row, column = divmod(at, columns)
        in_row = min(columns, len(seats) - row * columns)
        x = left + (width + (2 * column + 1 - in_row) * across) // 2
        lines = _fitted(seat.name, int(across / _LETTER), 2) if is_named else []
        spots.append(Spot(seat, x, top + grid.radius + 10 * is_named + row * grid.down, lines))
    return spots


def _fitted(text: str, letters: int, lines: int) -> list[str]:
    is_wide = any(unicodedata.east_asian_width(each) in "WF" for each in text)
    wrapped = textwrap.wrap(text, letters // 2 if is_wide else letters) or [""]
    return wrapped if len(wrapped) <= lines else [*wrapped[: lines - 1], f"{wrapped[lines - 1]}…"]


def _link(tables: Sequence[Table], source: int, to: int, left: int) -> str:
    """Straight between neighbours, and otherwise round by the margin."""
    start, end, middle = tables[source], tables[to], (WIDTH + left) // 2
    if to == source + 1:
        return f"M{middle} {start.y + start.height}V{end.y - 2}"
    if to == source - 1:
        return f"M{middle + 24} {start.y}V{end.y + end.height + 2}"
    lane, leaves, arrives = max(2, left - 8 - 4 * abs(to - source)), start.y + start.height - 24, end.y + 24
    return f"M{left} {leaves}H{lane}V{arrives}H{left - 2}"
