"""What belongs in a repository: each verified cell and each published release, as its registry entry describes it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from apps.formats.files import Json, digest
from apps.wording import _

CELL, RELEASE = "repository.verified", "release.live"
COMMITTED, MERGED = "commit.receipted", "commit.merged"
PULL = r"^https://[A-Za-z0-9.:-]+/[A-Za-z0-9_./-]+$"


@dataclass(frozen=True, slots=True)
class Work:
    """One commit's worth."""

    number: int
    """Its entry's."""
    kind: str
    facts: Json
    """Its entry's body."""

    def __str__(self) -> str:
        if self.is_release:
            return _("Release %(number)s", number=self.facts["release"])
        return _("Cell %(number)s", number=self.facts["cell"])

    @property
    def is_release(self) -> bool:
        return self.kind == RELEASE

    @property
    def line(self) -> str:
        """The works of one line are committed one on top of another."""
        return "releases" if self.is_release else f"cells/{self.facts['branch']}"

    @property
    def blobs(self) -> dict[str, str | None]:
        """What a cell leaves at each path that it writes or deletes."""
        written = {path: file["blob"] for path, file in self.facts["files"].items()}
        return dict.fromkeys(self.facts["deletions"]) | written


def changing_something(works: Iterable[Work]) -> Iterator[Work]:
    """A release is published again, with the same files, to change who may open it."""
    live = None
    for work in works:
        if not work.is_release or work.facts["hash"] != live:
            yield work
        if work.is_release:
            live = work.facts["hash"]


@dataclass(frozen=True, slots=True)
class Receipt:
    """A member's signed word on where a work was committed."""

    work: int
    commit: str
    parent: str
    blobs: str
    """The `blobs_hash` of what the commit has at the work's paths."""
    branch: str
    base: str
    """The branch that it is to be merged into."""
    folder: str = ""
    """Where a release's files are. Empty is the repository's top."""
    pull: str = ""
    merge: str = ""
    """The commit of the base branch that first holds the work."""
    replaces: str = ""
    """The commit of an earlier receipt for the same work, which is given up."""

    @classmethod
    def among(cls, facts: Mapping[str, Json]) -> "Receipt":
        return cls(int(facts["work"]), *(str(facts[name]) for name in cls.__match_args__[1:]))


def blobs_hash(blobs: Mapping[str, str | None]) -> str:
    return digest(dict(blobs))


def may_follow(earlier: Receipt, later: Receipt) -> bool:
    """Until it is merged, a receipt may gain a pull request or a merge, or be replaced by name."""
    if earlier.merge:
        return False
    if later.commit != earlier.commit:
        return later.replaces == earlier.commit
    return all(getattr(earlier, name) == getattr(later, name) for name in ("parent", "base", "folder"))


def branch_name(slug: str, line: str, turn: int) -> str:
    """Nothing is ever forced, so a line that must start again takes the next turn, and with it a new branch."""
    return f"waggle/{slug}/{line}-{turn}"


def turn_of(branch: str) -> int:
    found = re.search(r"-([1-9][0-9]{0,5})\Z", branch)
    return int(found[1]) if found else 0


def to_bytes(text: str) -> bytes:
    """An app's file may hold half of a surrogate pair."""
    return text.encode(errors="surrogatepass")
