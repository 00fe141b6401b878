"""What a seat may see of a commit. Every text is masked, and a file of secrets is not there at all."""

from functools import lru_cache

from apps.git.paths import TreeEntry
from apps.git.repository import Repository
from apps.repair.rules.wants import Found, Hit, Read, Search, Texts
from apps.repair.secrets import is_secret_file, masked, secrets_in

MOST_FILE_BYTES, _LONGEST_HIT, _LONGEST_SEARCH = 500_000, 300, 1000


class Withheld(Exception):
    """The text says why, for a card."""


class Reader:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.tree = lru_cache(8)(repository.tree)
        self._masked = lru_cache(200)(lambda entry: masked(self._decoded(entry)))

    def sizes(self, commit: str) -> dict[str, int]:
        return {
            path: each.size for path, each in self.tree(commit).items() if each.is_file and not is_secret_file(path)
        }

    def exactly(self, commit: str, path: str) -> str:
        """With its secrets, for editing."""
        return self._decoded(self._entry(commit, path))

    def read(self, want: Read) -> Texts:
        files, withheld = {}, {}
        for path in want.paths:
            try:
                files[path] = self._masked(self._entry(want.commit, path))
            except Withheld as reason:
                withheld[path] = str(reason)
        return Texts(files=files, withheld=withheld)

    def search(self, want: Search) -> Found:
        return Found(hits={text: self._hits(want.commit, text, want.most) for text in want.texts})

    def _hits(self, commit: str, text: str, most: int) -> tuple[Hit, ...]:
        if not text.strip() or len(text) > _LONGEST_SEARCH or "\n" in text or "\0" in text:
            return ()
        hits: list[Hit] = []
        # git only names the files. The lines are the masked ones, or a secret could be found letter by letter.
        for path in self._repository.search(commit, text):
            lines = self.read(Read(commit=commit, paths=(path,))).files.get(path, "").split("\n")
            for number, line in enumerate(lines, 1):
                if text in line:
                    hits.append(Hit(path=path, line=number, text=line.rstrip()[:_LONGEST_HIT]))
                if len(hits) >= most:
                    return tuple(hits)
        return tuple(hits)

    def diff(self, old: str, new: str) -> str:
        # A few lines of a private key cannot be recognised without the rest of their file.
        hidden = {secret for path in self._repository.changes(old, new) for secret in self.secrets(old, path)}
        return masked(self._repository.diff(old, new), also=hidden)

    def secrets(self, commit: str, path: str) -> set[str]:
        return secrets_in((self._repository.read(commit, path) or b"").decode(errors="replace"))

    def _entry(self, commit: str, path: str) -> TreeEntry:
        if is_secret_file(path):
            raise Withheld("It may hold secrets.")
        if not (entry := self.tree(commit).get(path)):
            raise Withheld("There is no such file.")
        if not entry.is_file:
            raise Withheld("It is a link or a submodule.")
        if entry.size > MOST_FILE_BYTES:
            raise Withheld("It is too large.")
        return entry

    def _decoded(self, entry: TreeEntry) -> str:
        content = self._repository.blob(entry.blob)
        try:
            if b"\0" not in content:
                return content.decode()
        except UnicodeDecodeError:
            pass
        raise Withheld("It is not UTF-8 text.")
