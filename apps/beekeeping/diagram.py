"""Lays a Dance out for drawing: its steps in one column, the ways onward on the right, and failures on the left."""

import textwrap
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from apps.formats.app import Step, forks, successors
from apps.formats.files import Json
from apps.formats.text import shortened

WIDTH, BOX_WIDTH, BOX_HEIGHT = 340, 220, 48
_LEFT = (WIDTH - BOX_WIDTH) // 2
_PITCH = BOX_HEIGHT + 26
_LINE_LENGTH = 29


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    lines: list[str]
    title: str
    state: str
    """Empty if the run never came here."""


@dataclass(frozen=True)
class Arrow:
    path: str
    kind: str
    taken: bool


@dataclass(frozen=True)
class Diagram:
    title: str
    boxes: list[Box]
    arrows: list[Arrow]
    height: int
    width: int = WIDTH
    box_width: int = BOX_WIDTH
    box_height: int = BOX_HEIGHT


def _path(start: int, end: int, *, failure: bool) -> str:
    if end == start + 1 and not failure:
        return f"M{WIDTH // 2} {start * _PITCH + BOX_HEIGHT + 2}V{end * _PITCH}"
    x, outwards = (_LEFT, -1) if failure else (_LEFT + BOX_WIDTH, 1)
    # Longer jumps swing wider, so that they do not lie on top of each other.
    swing = x + outwards * min(30 + 12 * abs(end - start), 76)
    leaves, arrives = start * _PITCH + BOX_HEIGHT * 2 // 3, end * _PITCH + BOX_HEIGHT // 3
    return f"M{x} {leaves}C{swing} {leaves} {swing} {arrives} {x + outwards * 2} {arrives}"


def _ways_on(step: Step) -> list[tuple[str, str]]:
    failures = [(step[key], key) for key in ("onFail", "rollback") if key in step]
    return [*((target, "onward") for target in dict.fromkeys(successors(step) + forks(step))), *failures]


def _wrapped(text: str) -> list[str]:
    """A Chinese character is as wide as two letters, and a line may end after any."""
    is_wide = any(unicodedata.east_asian_width(each) in "WF" for each in text)
    if not is_wide:
        return textwrap.wrap(text, _LINE_LENGTH, max_lines=2, placeholder="…")
    first, *rest = textwrap.wrap(text, length := _LINE_LENGTH // 2) or [""]
    second = "".join(rest)
    return [first, shortened(second, length)] if rest else [first]


def draw(title: str, dance: Json, states: Mapping[str, str]) -> Diagram:
    """`states` says how each step that the run reached stands: done, failed or waiting."""
    steps: list[Step] = dance["steps"]
    rows = {step["id"]: row for row, step in enumerate(steps)}
    boxes = [
        Box(
            _LEFT,
            row * _PITCH + 2,
            _wrapped(step["description"]),
            step["description"],
            states.get(step["id"], ""),
        )
        for row, step in enumerate(steps)
    ]
    arrows = [
        Arrow(
            _path(rows[step["id"]], rows[target], failure=kind != "onward"),
            "onward" if kind == "onward" else "failure",
            target in states and states.get(step["id"]) == ("failed" if kind == "onFail" else "done"),
        )
        for step in steps
        for target, kind in _ways_on(step)
    ]
    return Diagram(title, boxes, arrows, len(steps) * _PITCH - 22)
