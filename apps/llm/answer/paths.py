"""Which paths an answer may name.

A path is safe to join to a folder on any system. Whether this answer may write it is the caller's question.
"""

import re

from apps.llm.answer.problems import Fault

SUFFIXES = (".json", ".js", ".css")
MAX_PATH = 200

_SEGMENT = re.compile(r"\w[\w.-]*(?<!\.)")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)
_TOP_LEVEL = {
    "style.css",
    "skill.json",
    *(f"{name}.json" for name in ("plan", "app", "review", "ruling", "dispute", "need", "same")),
}


def tidy_path(written: str) -> str:
    return written.strip("`*\"'“”‘’").replace("\\_", "_").removeprefix("./")


def path_fault(path: str) -> Fault | None:
    segments = path.split("/")
    if len(path) > MAX_PATH or ".." in path or any(folder.endswith(SUFFIXES) for folder in segments[:-1]):
        return Fault.UNSAFE_PATH
    if not all(_SEGMENT.fullmatch(segment) and not _WINDOWS_DEVICE.match(segment) for segment in segments):
        return Fault.UNSAFE_PATH
    return None if path.endswith(SUFFIXES) else Fault.WRONG_KIND


def is_unmistakable(path: str) -> bool:
    """False for `Node.js` in a sentence and for `response.json` in code."""
    return "/" in path or path in _TOP_LEVEL
