"""Repository text as a card shows it: numbered, fenced, and within a number of characters."""

import re
from collections.abc import Iterable, Mapping, Sequence

from apps.repair.rules.state import Place

_LONGEST_LINE = 400
_AROUND, _HEAD = 30, 30
_SMALL_FILE = 12_000
_DEFINITION = re.compile(
    r"\s{0,8}(?:(?:export|default|async|pub|static) ){0,3}(?:def|class|function|fn|func(?: \([^)]{0,80}\))?) (\w+)"
)


def fenced(text: str) -> str:
    """No text can close its own fence."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}\n{text.rstrip()}\n{fence}"


def clipped(text: str, most: int) -> str:
    """Keeps both ends, since a command's output ends with its summary."""
    if len(text) <= most:
        return text
    half = max(most - 50, 2) // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half} characters left out …]\n{text[-half:]}"


def lines_of(text: str) -> list[str]:
    """As git and editors count them, which `splitlines` does not."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def cost(line: str) -> int:
    return min(len(line), _LONGEST_LINE) + 7


def names_at(place: Place, text: str) -> list[str]:
    """The function that holds the place, and then whatever holds that."""
    names, depth = [], _LONGEST_LINE
    for line in reversed(lines_of(text)[: min(place.first + 2, place.last)]):
        if (found := _DEFINITION.match(line)) and (indent := len(line) - len(line.lstrip())) < depth:
            names.append(found[1])
            depth = indent
    return [name for name in names if len(name) > 2 and not name.startswith("__")]


def excerpts(places: Sequence[Place], texts: Mapping[str, str], room: int, *, widen: bool = True) -> str:
    """The places in order of need and then, while there is room, what lies around them."""
    files = {place.path: lines_of(texts[place.path]) for place in places if place.path in texts}
    shown: dict[str, set[int]] = {path: set() for path in files}
    places = [place for place in places if place.path in files]

    def show(path: str, numbers: Iterable[int]) -> None:
        nonlocal room
        for number in numbers:
            if 0 < number <= len(files[path]) and number not in shown[path]:
                gap = 0 if number - 1 in shown[path] else 4 if shown[path] else len(path) + 90
                if (needed := cost(files[path][number - 1]) + gap) > room:
                    return
                room -= needed
                shown[path].add(number)

    for path, first, last in places:
        if first or len(texts[path]) <= _SMALL_FILE:
            show(path, range(first or 1, (last or len(files[path])) + 1))
    for path, first, last in places if widen else ():
        show(path, range(first - _AROUND, last + _AROUND + 1))
        show(path, range(1, _HEAD + 1))
    for path, first, _last in places if widen else ():
        if len(texts[path]) <= _SMALL_FILE:
            show(path, range(1, len(files[path]) + 1))
        elif not first:
            show(path, (number for number, line in enumerate(files[path], 1) if _DEFINITION.match(line)))
    return "\n\n".join(_numbered(path, files[path], numbers) for path, numbers in shown.items() if numbers)


def _numbered(path: str, lines: list[str], numbers: set[int]) -> str:
    rows = []
    for number in sorted(numbers):
        if number > 1 and number - 1 not in numbers:
            rows.append("…")
        line = lines[number - 1]
        rows.append(f"{number}|{line[:_LONGEST_LINE]}{'…' * (len(line) > _LONGEST_LINE)}")
    extent = "whole" if len(numbers) == len(lines) else f"parts of its {len(lines)} lines"
    return fenced("\n".join([f"File {path} ({extent})", *rows]))
