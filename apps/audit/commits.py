"""Whether a commit is exactly one work. The bridge asks before it pushes, and the audit asks again afterwards."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from apps.audit.works import Work
from apps.formats.files import MAX_FILE_BYTES, classify, digest
from apps.git.paths import FILE, TreeEntry
from apps.git.repository import Repository
from apps.wording import _

Tree = Mapping[str, TreeEntry]


class Commits:
    """Reads a repository, and remembers the latest of what it has read. Give it hashes, since names move."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.tree = lru_cache(maxsize=8)(repository.tree)
        self._blob = lru_cache(maxsize=2048)(repository.blob)

    def changed(self, old: str, new: str) -> list[str]:
        before, after = self.tree(old), self.tree(new)
        return sorted(path for path in before.keys() | after.keys() if before.get(path) != after.get(path))

    def blobs(self, commit: str, work: Work, folder: str) -> dict[str, str | None]:
        """What the commit has at the work's paths."""
        tree = self.tree(commit)
        if work.is_release:
            return {name: entry.blob for name, entry in app_in(tree, folder).items()}
        return {path: blob_at(tree, path) for path in work.blobs}

    def faults(self, commit: str, work: Work, folder: str) -> Iterator[str]:
        """Each way in which it is more, less or other than the work."""
        parents = self.repository.show(commit).parents
        if len(parents) != 1:
            yield _("It does not have exactly one parent.")
            return
        before, after = self.tree(parents[0]), self.tree(commit)
        for path in self.changed(parents[0], commit):
            if not writes(work, folder, path):
                yield _("It changes %(path)s, which is no part of the work.", path=path)
            elif path in after and after[path].mode != usual_mode(before.get(path)):
                yield _("It changes the mode of %(path)s.", path=path)
        for path in self.lacking(commit, [work], folder):
            yield _("%(path)s is not as it was verified.", path=path)
        for path in self.misread(parents[0], work):
            yield _("Its parent does not have the %(path)s that the work was checked with.", path=path)

    def lacking(self, commit: str, works: list[Work], folder: str) -> list[str]:
        """The paths that are not as these works of one line, one after another, leave them.

        A release has one hash for all its files, so its folder stands for them.
        """
        tree = self.tree(commit)
        if works[-1].is_release:
            texts = {name: self._text(entry) for name, entry in app_in(tree, folder).items()}
            return [] if digest(texts) == works[-1].facts["hash"] else [f"{folder or '.'}/"]
        last = {path: work.facts["files"].get(path) for work in works for path in work.blobs}
        return [path for path, file in last.items() if not self._is_file(tree.get(path), file)]

    def misread(self, commit: str, work: Work) -> list[str]:
        """The files that a cell was checked beside, and that the commit does not have so."""
        reads = {} if work.is_release else work.facts["reads"]
        return [path for path, blob in reads.items() if blob_at(self.tree(commit), path) != blob]

    def _is_file(self, entry: TreeEntry | None, file: Mapping[str, str] | None) -> bool:
        if entry is None or file is None:
            return entry is None and file is None
        if not entry.is_file or entry.blob != file["blob"]:
            return False
        # Two texts can be made to share a SHA-1.
        return hashlib.sha256(self._blob(entry.blob)).hexdigest() == file["sha256"]

    def _text(self, entry: TreeEntry) -> str | None:
        # A character takes at most four bytes.
        if not entry.is_file or entry.size > 4 * MAX_FILE_BYTES:
            return None
        try:
            return self._blob(entry.blob).decode(errors="surrogatepass")
        except UnicodeDecodeError:
            return None


def blob_at(tree: Tree, path: str) -> str | None:
    return tree[path].blob if path in tree else None


def usual_mode(before: TreeEntry | None) -> str:
    return before.mode if before and before.is_file else FILE


def inside(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _name_in(folder: str, path: str) -> str | None:
    """Only files of the app format are a release's. A README or a licence beside them is left to the person."""
    name = path.removeprefix(inside(folder, ""))
    return name if path == inside(folder, name) and classify(name) else None


def app_in(tree: Tree, folder: str) -> dict[str, TreeEntry]:
    return {name: entry for path, entry in tree.items() if (name := _name_in(folder, path))}


def writes(work: Work, folder: str, path: str) -> bool:
    return bool(_name_in(folder, path)) if work.is_release else path in work.blobs


def listed(paths: Iterable[str], most: int = 5) -> str:
    names = list(paths)
    return ", ".join(names[:most]) + "…" * (len(names) > most)
