"""Turns a pasted chat answer into files.

- The same answer gives the same files, whether it was copied with the button or selected by hand.
- Valid content is never altered, and missing content is never made up.
- A file with a problem is left out; the whole files beside it are kept.
- Any text gives a `Reading`, in time linear in its length.
"""

import re
from dataclasses import dataclass

from apps.llm.answer import problems
from apps.llm.answer.copies import choose_copies
from apps.llm.answer.layout import Layout, TooManyFiles
from apps.llm.answer.problems import Problem
from apps.llm.answer.verbatim import is_verbatim, read_verbatim

__all__ = ["MAX_ANSWER_BYTES", "MAX_FILES", "Problem", "Reading", "read_answer"]

MAX_ANSWER_BYTES = 1_000_000
MAX_FILES = 200

_END_OF_TURN = re.compile(r"(?:(?:<[|｜][\w▁]{1,30}[|｜]>|</s>|<end_of_turn>|<eos>)\s*)+\Z")
_FLATTENED = re.compile(r"\.(?:json|js|css)[^\n{.]{0,80}+\{[^\n:({]{0,80}+[:(]")


@dataclass(frozen=True)
class Reading:
    files: dict[str, str]
    problems: list[Problem]


def read_answer(text: str) -> Reading:
    """Each file's text has LF line ends and, unless it came verbatim, ends with exactly one newline."""
    if len(text) > MAX_ANSWER_BYTES or len(text.encode(errors="replace")) > MAX_ANSWER_BYTES:
        return Reading({}, [problems.too_long(MAX_ANSWER_BYTES)])
    text = _without_transport(text)
    if not text.strip():
        return Reading({}, [problems.empty_answer()])
    if is_verbatim(text):
        copies, faults = read_verbatim(text, MAX_FILES)
        files, found = choose_copies(copies)
        return Reading(files, found + faults or ([] if files else [problems.no_files()]))
    layout = Layout(text, max_files=MAX_FILES)
    try:
        layout.read()
    except TooManyFiles:
        return Reading({}, [problems.too_many_files(MAX_FILES)])
    files, found = choose_copies(layout.copies)
    found += layout.problems
    if not files and not found:
        found.append(problems.flattened_answer() if _FLATTENED.search(text) else problems.no_files())
    return Reading(files, found)


def _without_transport(text: str) -> str:
    """Undo what editors, clipboards and model servers add around any text."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    leaked = _END_OF_TURN.search(text, max(0, len(text) - 200))
    return text[: leaked.start()] + "\n" if leaked else text
