"""Gathers a repository cell from a member's clone. It reads one commit, and never the working tree."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from apps.formats import pins
from apps.formats.files import Json
from apps.gate.modules.parsing import imports_of
from apps.git.errors import GitError, NoCommit, NoRemote
from apps.git.paths import TreeEntry, check_path, check_writable
from apps.git.remote import Remote
from apps.git.repository import Repository
from apps.wording import _


class Unpinnable(GitError):
    pass


@dataclass(frozen=True)
class Pinned:
    scope: list[str]
    reads: list[Json]
    """As the API takes them."""
    stale: list[str]
    """Those of the cell's files that the working tree has otherwise than the commit."""

    @property
    def size(self) -> int:
        return sum(len(pin.get("text", "").encode()) for pin in self.reads)


def base_of(repository: Repository, base_branch: str) -> str:
    """As the remote last had it, so that no commit which has yet to be pushed comes into the pull request."""
    try:
        shared = repository.find(f"refs/remotes/{Remote.of(repository).name}/{base_branch}")
    except NoRemote:
        shared = None
    if commit := shared or repository.branch(base_branch):
        return commit
    raise NoCommit(_("This clone has no branch “%(name)s”. Run git fetch, or give --commit.", name=base_branch))


def _entry(typed: str, repository: Repository, tree: Mapping[str, TreeEntry]) -> str:
    """From the repository's top, as typed in the current folder. A folder ends with a slash."""
    path = Path(os.path.relpath(Path.cwd().resolve() / typed, repository.root.resolve())).as_posix()
    if path == ".":
        raise Unpinnable(_("A cell cannot take the whole repository. Name files or folders inside it."))
    is_folder = typed.endswith(("/", os.sep)) or any(name.startswith(f"{path}/") for name in tree)
    return check_path(path) + "/" * (is_folder and path not in tree)


def _text(path: str, repository: Repository, entry: TreeEntry) -> str:
    try:
        if entry.is_file and "\0" not in (text := repository.blob(entry.blob).decode()):
            return text
    except UnicodeDecodeError:
        pass
    raise Unpinnable(
        _("%(path)s is not a UTF-8 text file, so no card can hold it. Name only files that are.", path=path)
    )


def _require_room(paths: list[str], tree: Mapping[str, TreeEntry]) -> None:
    if len(paths) > pins.MOST_PINS or sum(tree[path].size for path in paths if path in tree) > pins.MOST_BYTES:
        message = _(
            "A cell may read %(files)s files, of %(size)s KB in all, counting those that it may write and what they "
            "import. Name fewer, or split the work.",
            files=pins.MOST_PINS,
            size=pins.MOST_BYTES // 1000,
        )
        raise Unpinnable(message)


def _differing(repository: Repository, commit: str) -> list[str]:
    """A bare repository has no working tree."""
    with suppress(GitError):
        return sorted({*repository.uncommitted(), *repository.changes(commit, "HEAD")})
    return []


def gather(repository: Repository, commit: str, *, read: Iterable[str], write: Iterable[str]) -> Pinned:
    """It pins what is to be read, what is there of what may be written, and all that their modules import."""
    tree = repository.tree(commit)
    scope, wanted = (sorted({_entry(typed, repository, tree) for typed in each}) for each in (write, read))
    # A folder stands for the new files that it may hold.
    check_writable([f"{entry}new file" if entry.endswith("/") else entry for entry in scope], tree)
    paths = [path for path in tree if pins.in_scope(path, [*scope, *wanted])]
    paths += [entry.rstrip("/") for entry in wanted if not any(pins.in_scope(path, [entry]) for path in paths)]
    reads: list[Json] = []
    for path in paths:
        _require_room(paths, tree)
        if path not in tree:
            reads.append({"path": path})
            continue
        text = _text(path, repository, tree[path])
        reads.append({"path": path, "blob": tree[path].blob, "text": text})
        imported = (each for each in imports_of(path, text) if pins.is_module(each) or each.endswith(".json"))
        paths += dict.fromkeys(each for each in imported if each in tree and each not in paths)
    stale = [path for path in _differing(repository, commit) if pins.in_scope(path, [*scope, *paths])]
    return Pinned(scope, sorted(reads, key=lambda pin: pin["path"]), stale)
