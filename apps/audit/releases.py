"""The replay of a project's releases, and of which one is live."""

from collections.abc import Iterator

from apps.audit.entries import Entry, Finding
from apps.formats.files import Json
from apps.wording import _


class Releases:
    kinds = frozenset({"release.created", "release.live"})

    def __init__(self) -> None:
        self.hashes: dict[int, str] = {}
        self.published: set[int] = set()
        self._live: int | None = None

    def fold(self, entry: Entry) -> Iterator[Finding]:
        release, content = int(entry.body["release"]), str(entry.body["hash"])
        words = {"number": entry.number, "release": release}
        if entry.kind == "release.created":
            if release != len(self.hashes) + 1:
                said = _("Entry %(number)s makes release %(release)s out of turn.", **words)
                yield Finding("release.order", said, entry.number)
            self.hashes[release] = content
            return
        if self.hashes.get(release) != content:
            said = _("Entry %(number)s publishes files that were never checked as release %(release)s.", **words)
            yield Finding("release.unchecked", said, entry.number)
        self._live = release
        self.published.add(release)

    def compare(self, live: Json) -> Iterator[Finding]:
        hashes = {int(release): content for release, content in live["hashes"].items()}
        for release in sorted(hashes.keys() | self.hashes.keys()):
            if hashes.get(release) != self.hashes.get(release):
                said = _("The site and the entries disagree about release %(release)s.", release=release)
                yield Finding("release.differs", said)
        if live["live"] != self._live:
            words = {"live": live["live"] or _("none"), "recorded": self._live or _("none")}
            said = _("The live release is %(live)s on the site, but %(recorded)s in the entries.", **words)
            yield Finding("release.live", said)
        elif self._live:
            yield from self.compare_files(self._live, live["files"])

    def compare_files(self, release: int, content: str) -> Iterator[Finding]:
        if content != self.hashes.get(release):
            said = _("The files of release %(release)s are not those that its entry names.", release=release)
            yield Finding("release.files", said)
