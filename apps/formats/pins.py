"""How a repository's files are named by hash, and what a cell's scope covers. A folder in a scope ends with a slash."""

import hashlib
from collections.abc import Iterable

MOST_PINS = MOST_IN_SCOPE = 64
MOST_BYTES = 200_000
"""Of all that a cell reads, and of all that it writes. A card holds every file whole."""
TESTS, CODE, REVIEW = KINDS = ("repo-tests", "repo-code", "repo-check")
"""The kinds of ordinary cell that a repository cell is done by, in order."""
_OURS = "waggle."
SHOWN, HIDDEN, REVIEWERS = (f"{_OURS}{name}.js" for name in ("tests", "hidden", "review"))
"""Suites of tests. They lie beside the repository's top files, and are never committed."""
_SHA1_DIGITS = 40


def sha256_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def blob_of(content: bytes, commit: str) -> str:
    """Git's name for the file. The length of any commit's name tells which hash the repository uses."""
    algorithm = "sha1" if len(commit) == _SHA1_DIGITS else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()


def in_scope(path: str, scope: Iterable[str]) -> bool:
    return any(path.startswith(entry) if entry.endswith("/") else path == entry for entry in scope)


def overlap(some: Iterable[str], others: Iterable[str]) -> str | None:
    """One of `some` that is, holds or lies in one of `others`. Case is ignored, as it is on many disks."""
    folders = [f"{each.rstrip('/').casefold()}/" for each in others]
    for entry in some:
        folder = f"{entry.rstrip('/').casefold()}/"
        if any(folder.startswith(other) or other.startswith(folder) for other in folders):
            return entry
    return None


def is_module(path: str) -> bool:
    return path.endswith((".js", ".mjs"))


def is_suite(path: str) -> bool:
    return path.startswith(_OURS) and path.endswith(".js") and "/" not in path
