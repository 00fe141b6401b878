"""What an answer may do to a repository's files."""

from apps.formats.files import Files
from apps.formats.pins import MOST_BYTES, MOST_IN_SCOPE
from apps.git.errors import UnsafePath
from apps.git.paths import FILE, TreeEntry, check_writable
from apps.intake.paths import NOTES, SAME, Writer, owns, with_draft, writes
from apps.llm.answer.elision import stands_in_for_code
from apps.llm.answer.problems import Fault, about_file
from apps.llm.answer.verbatim import is_removal
from apps.llm.reader import Reading
from apps.wording import english

_COMMENTS = ("//", "/*", "#", "<!--")


def _elision(path: str, text: str, before: str) -> str:
    old = set(before.splitlines())
    for number, line in enumerate(text.split("\n"), 1):
        comment = line.strip()
        if comment.startswith(_COMMENTS) and line not in old and stands_in_for_code(comment.lstrip("#"), alone=True):
            return about_file(path, Fault.ELIDED, line=number, quote=comment).message
    return ""


def _refusal(cell: Writer, path: str, text: str, given: Files, beside: Files) -> str:
    if not owns(cell, path):
        return english(
            "%(path)s is outside what this card may write, so the answer is refused. Do without it. If nothing else "
            "has to change, send only %(same)s, holding {}.",
            path=path,
            same=SAME,
        )
    if not writes(cell, path) or is_removal(text):
        return ""
    try:
        check_writable([path], dict.fromkeys(beside.keys() - {path}, TreeEntry(FILE, "")))
    except UnsafePath as error:
        return str(error)
    return _elision(path, text, given.get(path, ""))


def refusals(cell: Writer, reading: Reading, given: Files, draft: Files) -> dict[str, str]:
    """Why not, for each file that may not join the draft."""
    beside = with_draft(given, {**draft, **{path: text for path, text in reading.files.items() if writes(cell, path)}})
    found = {path: _refusal(cell, path, text, given, beside) for path, text in reading.files.items() if path != NOTES}
    return {path: why for path, why in found.items() if why}


def changes_in(draft: Files, given: Files) -> dict[str, str | None]:
    """None is a deletion. A chat loses a file's line ends, so it keeps those that it had."""
    changes: dict[str, str | None] = {}
    for path, text in sorted(draft.items()):
        before = given.get(path)
        is_windows = before and "\r\n" in before and before.count("\r\n") == before.count("\n")
        after = None if is_removal(text) else text.replace("\n", "\r\n") if is_windows else text
        if after != before and not (after and before and after.splitlines() == before.splitlines()):
            changes[path] = after
    return changes


def faults_in(changes: dict[str, str | None]) -> list[str]:
    if not changes:
        return [english("The answer changes no file. Send each file that must change, whole.")]
    if len(changes) > MOST_IN_SCOPE or sum(len((text or "").encode()) for text in changes.values()) > MOST_BYTES:
        limits = {"files": MOST_IN_SCOPE, "size": MOST_BYTES // 1000}
        return [english("A cell may change %(files)s files, of %(size)s KB in all. Write less.", **limits)]
    return []
