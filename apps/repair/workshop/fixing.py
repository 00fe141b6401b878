"""Turns fixes into commits. A commit is made from the answer alone, so no command can add a file to it."""

import tempfile
from pathlib import Path

from apps.git.errors import UnsafePath
from apps.git.paths import check_writable
from apps.git.repository import Repository
from apps.repair.folder import NAME
from apps.repair.rules.edits import BadEdit, edited
from apps.repair.rules.wants import Applied, Apply, Change, Combine, Combined
from apps.repair.secrets import MASK, is_secret_file
from apps.repair.workshop.reading import Reader, Withheld


class Conflict(Exception):
    """The text is the path."""


class Fixes:
    def __init__(self, repository: Repository, reader: Reader, kept_under: str) -> None:
        self._repository, self._reader, self._kept_under = repository, reader, kept_under

    def apply(self, want: Apply) -> Applied:
        if stray := [change.path for change in want.changes if change.path not in want.allowed]:
            refused = f"{', '.join(stray)}: outside this fix's files. It may change only {', '.join(want.allowed)}."
            return Applied(refused=refused)
        try:
            texts: dict[str, str | None] = {}
            for change in want.changes:
                texts[change.path] = self._changed(want.parent, change, texts.get(change.path))
            files = {path: None if text is None else text.encode(errors="replace") for path, text in texts.items()}
            commit = self._repository.commit(want.parent, files, want.message)
        except (BadEdit, UnsafePath) as error:
            return Applied(refused=str(error))
        if not (diff := self._reader.diff(want.parent, commit)):
            return Applied(refused="The answer changes nothing.")
        return Applied(commit=self._keep(commit), diff=diff)

    def check_target(self, commit: str, path: str) -> None:
        check_writable([path], self._reader.tree(commit))
        if is_secret_file(path) or path.casefold().split("/")[0] == NAME:
            raise UnsafePath(f"{path} may hold secrets or the run's own records, and cannot be changed.")

    def _changed(self, parent: str, change: Change, so_far: str | None) -> str | None:
        path = change.path
        self.check_target(parent, path)
        if change.delete:
            return None
        written = [change.content or "", *(text for edit in change.edits for text in (edit.find, edit.replace))]
        if any(MASK in text for text in written):
            raise BadEdit(
                f"The change to {path} holds a secret, or a line where one is hidden. Leave such lines as they are, "
                "and use a short, plainly false value in a test."
            )
        if change.content is not None:
            return change.content
        try:
            return edited(path, self._reader.exactly(parent, path) if so_far is None else so_far, change.edits)
        except Withheld as reason:
            raise BadEdit(f"{path} cannot be edited. {reason}") from None

    def combine(self, want: Combine) -> Combined:
        tip, commits = want.base, []
        for commit in map(self._repository.show, want.commits):
            try:
                parent = commit.parents[0]
                tip = commit.id if parent == tip else self._keep(self.pick(parent, commit.id, tip, commit.message))
            except (Conflict, UnsafePath) as place:
                return Combined(conflict=f"“{commit.message.splitlines()[0]}” conflicts with an earlier fix: {place}")
            commits.append(tip)
        return Combined(commits=tuple(commits), diff=self._reader.diff(want.base, tip))

    def pick(self, old: str, new: str, onto: str, message: str) -> str:
        """One commit that does to `onto` what `new` did to `old`."""
        files = {}
        for path in self._repository.changes(old, new):
            before, after, there = (self._repository.read(commit, path) for commit in (old, new, onto))
            files[path] = after if there in (before, after) else self._merged(path, there, before, after)
        return self._repository.commit(onto, files, message)

    def _merged(self, path: str, *versions: bytes | None) -> bytes:
        with tempfile.TemporaryDirectory(prefix="waggle-") as folder:
            names = [Path(folder) / name for name in ("there", "before", "after")]
            for name, content in zip(names, versions, strict=True):
                if content is None:
                    raise Conflict(path)
                name.write_bytes(content)
            done = self._repository.attempt("merge-file", "--stdout", *map(str, names))
        if done.returncode:
            raise Conflict(path)
        return done.stdout

    def _keep(self, commit: str) -> str:
        self._repository.keep(f"{self._kept_under}/{commit}", commit)
        return commit
