"""Which cell may write which file."""

from typing import Protocol

from apps.formats import pins
from apps.formats.files import Files, Json, classify
from apps.formats.splits import SPLIT
from apps.llm.answer.verbatim import REMOVAL as REMOVAL
from apps.llm.answer.verbatim import is_removal

NEED, SAME = "need.json", "same.json"
NOTES = "notes.json"
TRIAL = "try-"

# The kinds of file that a cell writes anywhere, and those that it writes only for its own Bee.
_WRITES: dict[str, tuple[set[str], set[str]]] = {
    "plan": ({"plan", "example", "split"}, set()),
    "split": ({"split", "example", "call"}, set()),
    "design": ({"app", "honey", "dance", "contract"}, set()),
    "tests": (set(), {"tests", "properties", "reference"}),
    "bee": (set(), {"bee"}),
    "screen": ({"style", "seed", "language"}, {"bee"}),
    "repair": ({"app", "honey", "dance", "bee", "style", "seed", "language"}, set()),
}
# What a cell may say instead of, or as, its work. These never become part of the app.
_SAYS: dict[str, dict[str, str]] = {
    "split": {"dispute.json": "objection"},
    "design": {"dispute.json": "objection"},
    "tests": {"bees/{}/return.json": "return"},
    "bee": {"bees/{}/return.json": "return", "bees/{}/dispute.json": "dispute"},
    "screen": {"bees/{}/return.json": "return", "dispute.json": "objection"},
    "repair": {"dispute.json": "objection", "return.json": "unfit"},
    "ruling": {"ruling.json": "ruling"},
    "review": {"review.json": "review"},
    "skill": {"skill.json": "skill"},
    pins.TESTS: {"dispute.json": "objection", "untestable.json": "untestable"},
    pins.CODE: {"dispute.json": "objection"},
    pins.REVIEW: {"review.json": "opinion"},
}
_NEEDS: dict[str, str] = {
    "plan": "plan.json",
    "split": SPLIT,
    "design": "app.json",
    "tests": "bees/{}/tests.json",
    "bee": "bees/{}/bee.js",
    "screen": "bees/{}/bee.js",
    "repair": "app.json",
    "ruling": "ruling.json",
    "review": "review.json",
    "skill": "skill.json",
    pins.TESTS: pins.SHOWN,
    pins.REVIEW: "review.json",
}
KINDS = (*_NEEDS, pins.CODE)
STATED = {SAME, NOTES, *(path for kind in pins.KINDS for path in _SAYS[kind])}
"""In an answer these are never a repository's files."""


class Writer(Protocol):
    """A cell, or what stands for one."""

    @property
    def kind(self) -> str: ...

    @property
    def subject(self) -> str: ...

    @property
    def reads(self) -> Json:
        """None, unless it is a library's or a repository's."""

    @property
    def scope(self) -> Json:
        """In a repository, the files and folders that it may write."""


def work_of(cell: Writer) -> str:
    """Its kind or, for a Skill's trial, the kind that it repeats."""
    return cell.kind.removeprefix(TRIAL)


def writes(cell: Writer, path: str) -> bool:
    if cell.kind in pins.KINDS:
        return pins.in_scope(path, cell.scope)
    anywhere, own = _WRITES.get(work_of(cell), (set(), set()))
    kind, name = classify(path) or ("", "")
    if cell.reads is not None and kind in ("app", "dance"):
        return False
    return kind in anywhere or (kind in own and name == cell.subject)


def statements(cell: Writer) -> dict[str, str]:
    """The kind of statement at each path."""
    said = {path.format(cell.subject): kind for path, kind in _SAYS.get(work_of(cell), {}).items()}
    # A repository's card leaves nothing out.
    return said if cell.kind in pins.KINDS else said | {NEED: "need"}


def owns(cell: Writer, path: str) -> bool:
    return writes(cell, path) or path in (*statements(cell), SAME)


def main_path(cell: Writer) -> str:
    if work_of(cell) == "design" and cell.reads is not None:
        return "bees/<Name>Bee/contract.json"
    return ", ".join(cell.scope) if cell.kind == pins.CODE else _NEEDS[work_of(cell)].format(cell.subject)


def with_draft(files: Files, draft: Files) -> dict[str, str]:
    return {path: text for path, text in {**files, **draft}.items() if not is_removal(text)}
