"""Where hexagons go. A comb grows outwards from its first cell, and keeps its shape until their number changes."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from apps.dashboard.states import Tally

Point = tuple[int, int]

# The grid's steps. The templates draw a hexagon and the empty comb behind it to match.
_ACROSS, _DOWN, _TALL = 88, 76, 102
_OUTLINE = "m0-43 37 21v44l-37 21-37-21v-44z"
_REACH = 16
# A cell, a wall and a corner.
_CENTRES = ((0, 0), (_ACROSS // 2, 0), (_ACROSS // 2, _DOWN // 3))
_STRETCHES = (1, 1.25, 1.5, 1.8, 2.2)
_IN_A_SKETCH = 37


class Frame(NamedTuple):
    width: int
    height: int
    most_scale: float


@cache
def _outwards(stretch: float, centre: Point) -> list[Point]:
    grid = range(-_REACH, _REACH + 1)
    points = [(_ACROSS * column + _ACROSS // 2 * (row % 2), _DOWN * row) for row in grid for column in grid]
    return sorted(
        points, key=lambda at: (round(math.hypot((at[0] - centre[0]) / stretch, at[1] - centre[1])), at[1], at[0])
    )


def _fit(places: Sequence[Point], frame: Frame) -> tuple[float, Point]:
    """The scale at which they fill the frame, and their middle."""
    xs, ys = zip(*places, strict=True)
    fits = frame.width / (max(xs) - min(xs) + _ACROSS), frame.height / (max(ys) - min(ys) + _TALL)
    return min(frame.most_scale, *fits), ((min(xs) + max(xs)) // 2, (min(ys) + max(ys)) // 2)


def _beauty(places: Sequence[Point], frame: Frame) -> float:
    """Large, closely knit, and alike on its left and right, and above and below."""
    scale, (middle_x, middle_y) = _fit(places, frame)
    mirrored = {(2 * middle_x - x, y) for x, y in places}, {(x, 2 * middle_y - y) for x, y in places}
    steps = (_ACROSS, 0), (_ACROSS // 2, _DOWN), (-_ACROSS // 2, _DOWN)
    beside = [{(x + across, y + down) for x, y in places} for across, down in steps]
    symmetry, closeness = (sum(len(each.intersection(places)) for each in sets) for sets in (mirrored, beside))
    return math.log(scale) / 2 + (symmetry / 20 + closeness) / len(places)


@cache
def lay_out(count: int, frame: Frame) -> tuple[Sequence[Point], str]:
    """A place for each hexagon, and the SVG transform that fits them all in a frame whose centre is the origin."""
    shapes = [_outwards(stretch, centre)[:count] for stretch in _STRETCHES for centre in _CENTRES]
    places = max(shapes, key=lambda shape: _beauty(shape, frame))
    scale, (x, y) = _fit(places, frame)
    return places, f"scale({scale:.3f}) translate({-x} {-y})"


def _shares(tally: Tally) -> list[tuple[str, int]]:
    """In proportion, when there are too many to draw. No state that has a cell goes without a hexagon."""
    scale = min(1, _IN_A_SKETCH / max(1, tally.total))
    return [(state.value, max(1, round(count * scale)) if count else 0) for state, count in tally.counts]


def sketch(tally: Tally, frame: Frame) -> tuple[list[tuple[str, str]], str]:
    """A small comb: one SVG path for each state, and their transform."""
    shares = _shares(tally)
    places, transform = lay_out(sum(count for _state, count in shares), frame)
    outlines = (f"M{x} {y}{_OUTLINE}" for x, y in places)
    return [(state, "".join(next(outlines) for _cell in range(count))) for state, count in shares if count], transform
