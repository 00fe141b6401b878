"""One local repository. Commits are made from objects, through an index of their own."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from apps.git import programs
from apps.git.errors import GitError, NoCommit, NoGit, NoIdentity, NotARepository, Refused
from apps.git.paths import FILE, TreeEntry, check_branch, check_writable
from apps.wording import _

_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    tree: str
    parents: tuple[str, ...]
    message: str


class Merge(NamedTuple):
    tree: str
    conflicts: list[str]
    """The paths at which it would stop."""


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def at(cls, folder: Path) -> "Repository":
        """The repository that holds this folder. It may be bare."""
        if not shutil.which("git"):
            raise NoGit(_("git is not installed. Install it from https://git-scm.com, and try again."))
        if folder.is_dir():
            for question in ("--show-toplevel", "--absolute-git-dir"):
                done = cls(folder).attempt("rev-parse", question)
                if done.returncode == 0:
                    return cls(Path(os.fsdecode(done.stdout).removesuffix("\n")))
            if b"safe.directory" in done.stderr:
                raise NotARepository(programs.complaint(done))
        raise NotARepository(
            _("%(folder)s is not in a git repository. Go to your clone, and try again.", folder=folder)
        )

    def attempt(
        self, *arguments: str, given: bytes = b"", env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        return programs.run(["git", *arguments], self.root, given=given, env=env)

    def output(self, *arguments: str, given: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self.attempt(*arguments, given=given, env=env)
        if done.returncode:
            raise GitError(_("git could not do its work: %(cause)s", cause=programs.complaint(done)))
        return done.stdout

    def text(self, *arguments: str, given: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return self.output(*arguments, given=given, env=env).decode(errors="replace").strip()

    def find(self, revision: str) -> str | None:
        """The commit that a name stands for, if there is one."""
        done = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return None if done.returncode else done.stdout.decode().strip()

    def resolve(self, revision: str = "HEAD") -> str:
        if commit := self.find(revision):
            return commit
        if revision == "HEAD":
            raise NoCommit(_("This repository has no commit yet. Commit your files, and try again."))
        raise NoCommit(_("This repository has no commit “%(name)s”. Run git fetch, and try again.", name=revision))

    def current_branch(self) -> str | None:
        return self.text("branch", "--show-current") or None

    def identity(self) -> str:
        """`Name <address>`, as the person set it and never as git would guess it."""
        done = self.attempt("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
        if done.returncode:
            message = _(
                "git does not know who you are. Run git config user.name NAME and git config user.email ADDRESS, "
                "and try again."
            )
            raise NoIdentity(message)
        return done.stdout.decode(errors="replace").rsplit(" ", 2)[0]

    def uncommitted(self, *, untracked: bool = True) -> list[str]:
        """The paths of the working tree that differ from HEAD, apart from ignored ones."""
        listed = self.output("status", "--porcelain", "-z", "--no-renames", "-uall" if untracked else "-uno")
        return [line[3:] for line in _split(listed)]

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        entries = {}
        for line in _split(self.output("ls-tree", "-rlz", "--full-tree", "--end-of-options", commit)):
            facts, path = line.split("\t", 1)
            mode, _kind, blob, size = facts.split()
            entries[path] = TreeEntry(mode, blob, int(size) if size.isdigit() else 0)
        return entries

    def blob(self, blob: str) -> bytes:
        return self.output("cat-file", "blob", "--end-of-options", blob)

    def read(self, commit: str, path: str) -> bytes | None:
        """None if no file is there. A link gives its own text, and is not followed."""
        done = self.attempt("cat-file", "blob", "--end-of-options", f"{commit}:{path}")
        return None if done.returncode else done.stdout

    def search(self, commit: str, text: str) -> list[str]:
        """The text files that hold this literal text."""
        commit = self.resolve(commit)
        done = self.attempt("grep", "-FIlz", "--no-color", "--full-name", "-e", text, commit, "--")
        return [name.removeprefix(f"{commit}:") for name in done.stdout.decode(errors="replace").split("\0") if name]

    def show(self, commit: str) -> Commit:
        commit = self.resolve(commit)
        head, _gap, message = self.output("cat-file", "commit", commit).decode(errors="replace").partition("\n\n")
        fields = [line.partition(" ") for line in head.split("\n")]
        parents = tuple(value for name, _space, value in fields if name == "parent")
        return Commit(commit, fields[0][2], parents, message)

    def between(self, base: str, tip: str) -> list[str]:
        """The commits that `tip` has and `base` lacks, oldest first."""
        return self.text("rev-list", "--reverse", "--topo-order", self.resolve(tip), f"^{self.resolve(base)}").split()

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", "--end-of-options", older, newer).returncode == 0

    def changes(self, old: str, new: str) -> dict[str, TreeEntry | None]:
        """Each path whose bytes or mode differ, as `new` has it."""
        before, after = self.tree(old), self.tree(new)
        return {path: after.get(path) for path in sorted({*before, *after}) if before.get(path) != after.get(path)}

    def diff(self, old: str, new: str) -> str:
        patch = self.output("diff-tree", "-r", "-p", "--no-color", "--no-ext-diff", "--end-of-options", old, new)
        return patch.decode(errors="replace")

    def try_merge(self, ours: str, theirs: str) -> Merge:
        """No branch or file changes. It needs git 2.38."""
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        done = self.attempt("merge-tree", *options, self.resolve(ours), self.resolve(theirs))
        if done.returncode > 1 or not done.stdout:
            raise GitError(_("git could not do its work: %(cause)s", cause=programs.complaint(done)))
        tree, *conflicts = _split(done.stdout)
        return Merge(tree, conflicts)

    def commit(self, parent: str | None, files: Mapping[str, bytes | None], message: str, *, when: int = 0) -> str:
        """A commit on no branch, in the person's name. None deletes a file, and a file keeps its mode.

        With `when`, in seconds since 1970, the same arguments give the same commit.
        """
        self.identity()
        parent = parent and self.resolve(parent)
        tree = self.tree(parent) if parent else {}
        check_writable([path for path in files if files[path] is None], tree)
        kept = {path: entry for path, entry in tree.items() if files.get(path, b"") is not None}
        check_writable([path for path in files if files[path] is not None], kept)
        rows = [f"0 {tree[path].blob}\t{path}\0" for path in tree if path not in kept]
        for path, content in files.items():
            if content is not None:
                blob = self.text("hash-object", "-w", "--stdin", "--no-filters", given=content)
                rows.append(f"{tree[path].mode if path in tree else FILE} {blob}\t{path}\0")
        with tempfile.TemporaryDirectory(prefix="waggle-index-") as folder:
            index = {"GIT_INDEX_FILE": str(Path(folder) / "index")}
            self.output(*_NO_HOOKS, "read-tree", parent or "--empty", env=index)
            self.output(*_NO_HOOKS, "update-index", "-z", "--index-info", given="".join(rows).encode(), env=index)
            written = self.text(*_NO_HOOKS, "write-tree", env=index)
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{when} +0000") if when else {}
        words = message.replace("\0", "").strip().encode(errors="replace") + b"\n"
        return self.text("commit-tree", written, *(("-p", parent) if parent else ()), given=words, env=dates)

    def branch(self, name: str) -> str | None:
        return self.find(f"refs/heads/{name}")

    def set_branch(self, name: str, commit: str) -> None:
        """Makes a branch of Waggle's, or moves it forward. No commit is ever dropped from it."""
        now, commit = self.branch(check_branch(name)), self.resolve(commit)
        if now == commit:
            return
        if now and not self.is_ancestor(now, commit):
            raise Refused(_("The branch %(name)s holds other work. Rename it, and try again.", name=name))
        if f"branch refs/heads/{name}" in self.text("worktree", "list", "--porcelain").splitlines():
            raise Refused(_("The branch %(name)s is checked out. Switch to another, and try again.", name=name))
        self.output("update-ref", "--no-deref", f"refs/heads/{name}", commit, now or "")

    def keep(self, name: str, commit: str) -> None:
        """Saves a commit from git's cleaning, under refs/waggle/, where no list of branches shows it."""
        self.output("update-ref", f"refs/{check_branch(name)}", commit)

    def release(self, prefix: str) -> None:
        """Undoes `keep` for every name below this one."""
        kept = self.text("for-each-ref", "--format=delete %(refname)", f"refs/{check_branch(prefix)}/")
        self.output("update-ref", "--stdin", given=f"{kept}\n".encode() if kept else b"")

    def add_worktree(self, folder: Path, commit: str) -> "Repository":
        """On no branch, and without running the repository's hooks."""
        self.output(*_NO_HOOKS, "worktree", "add", "--quiet", "--detach", str(folder.resolve()), self.resolve(commit))
        return Repository(folder)

    def worktrees(self) -> list[Path]:
        lines = self.text("worktree", "list", "--porcelain").splitlines()
        return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]

    def remove_worktrees(self, folders: Iterable[Path]) -> None:
        """Also those that are half made or half removed. The person's other worktrees are not pruned."""
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
            self.attempt("worktree", "remove", "--force", "--force", str(folder.resolve()))


def _split(listed: bytes) -> list[str]:
    return [part.decode(errors="backslashreplace") for part in listed.split(b"\0") if part]
