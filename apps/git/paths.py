"""Which paths and branches somebody else's words may name."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from apps.git.errors import Refused, UnsafePath
from apps.wording import _

FILE, PROGRAM, SUBMODULE = "100644", "100755", "160000"
PREFIX = "waggle/"
"""Waggle makes, moves and pushes only branches whose names start so."""
LONGEST_PATH = 240

_BRANCH = re.compile(PREFIX + r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


@dataclass(frozen=True, slots=True)
class TreeEntry:
    mode: str
    blob: str
    size: int = 0

    @property
    def is_file(self) -> bool:
        return self.mode in (FILE, PROGRAM)


def check_path(path: str) -> str:
    """The same file on every system, inside the repository, and not git's own."""
    if len(path.encode(errors="replace")) > LONGEST_PATH or path.startswith(("-", "~")) or not _is_plain(path):
        message = _(
            "%(path)s cannot be used as a path. Name a file inside the repository, such as src/main.py.",
            path=repr(path[:LONGEST_PATH]),
        )
        raise UnsafePath(message)
    return path


def _is_plain(path: str) -> bool:
    # macOS ignores invisible characters in a name. Windows ignores a final dot or space, and calls .git "git~1".
    if any(letter in "\\:" or unicodedata.category(letter).startswith("C") for letter in path):
        return False
    parts = path.casefold().split("/")
    return all(part and not part.endswith((".", " ")) and part not in (".git", "git~1") for part in parts)


def check_writable(paths: Iterable[str], tree: Mapping[str, TreeEntry]) -> None:
    """Each is, or would be, an ordinary file of this tree, which no other name differs from only by case."""
    spelled = {_folded(name): name for name in tree}
    folders = {_folded(str(folder)) for name in tree for folder in PurePosixPath(name).parents}
    for path in paths:
        above = [_folded(str(folder)) for folder in PurePosixPath(check_path(path)).parents]
        if path in tree:
            is_clear = tree[path].is_file
        else:
            is_clear = _folded(path) not in folders and not any(name in spelled for name in [_folded(path), *above])
        if not is_clear:
            message = _(
                "%(path)s cannot be written: a link, a submodule, a folder or another file is in its place.", path=path
            )
            raise UnsafePath(message)
        spelled[_folded(path)] = path
        folders.update(above)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def check_branch(name: str) -> str:
    is_spelled_well = len(name) <= 200 and _BRANCH.fullmatch(name) and not re.search(r"\.\.|\.(lock)?(/|$)", name)
    if not is_spelled_well:
        message = _("Waggle writes only to branches of its own, such as waggle/fix-1, and not to %(name)s.", name=name)
        raise Refused(message)
    return name
