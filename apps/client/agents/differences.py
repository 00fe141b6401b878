"""What an edit does, for a person. It shows nothing that stays, since other servers' entries hold secrets."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile

_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\w+|.', re.DOTALL)


def differences(before: str, after: str) -> Iterator[str]:
    """Each is a line's number, `-` or `+`, and its text. `…` stands for the part of a line that stays."""
    old, new = before.splitlines(), after.splitlines()
    skipped, kept = _alike(old, new)
    old, new = old[skipped : len(old) - kept], new[skipped : len(new) - kept]
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            gone, come = _trimmed(old[old_start:old_end], new[new_start:new_end])
            for sign, start, lines in (("-", old_start, gone), ("+", new_start, come)):
                for number, line in enumerate(lines, skipped + start + 1):
                    yield f"{number:>5} {sign} {line.expandtabs(4)}".rstrip()


def _alike(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many are the same at the start, and of the others at the end."""

    def count(one: list[str], other: list[str]) -> int:
        return sum(1 for _pair in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))

    return (start := count(old, new)), count(old[start:][::-1], new[start:][::-1])


def _trimmed(old: list[str], new: list[str]) -> list[list[str]]:
    if not old or not new:
        return [old, new]
    sides = [_WORD.findall("\n".join(lines)) for lines in (old, new)]
    start, end = _alike(*sides)
    cuts = ["".join(words[start : len(words) - end]) for words in sides]
    return [f"{'…' * bool(start)}{cut}{'…' * bool(end)}".split("\n") if cut else [] for cut in cuts]
