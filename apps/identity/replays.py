"""The audit's checks of keys and of signed answers. Like the audit, they import no Django."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta

from apps.audit.entries import Entry, Finding
from apps.audit.works import COMMITTED, MERGED
from apps.formats.files import Json
from apps.signing import statements
from apps.signing.keys import PUBLIC_BYTES, SIGNATURE_BYTES, PublicKey, from_text
from apps.wording import _

# A signature and the revocation just after it may be dated by two servers, and an entry can never be corrected.
CLOCKS_MAY_DIFFER = timedelta(seconds=5)


class Keys:
    """The site's chain: a key is registered once, and is in use until its own account revokes it."""

    kinds = frozenset({"key.registered", "key.revoked"})

    def __init__(self) -> None:
        self.holders: dict[str, int] = {}
        self.revoked: dict[str, datetime] = {}
        self._active: dict[str, int] = {}

    def fold(self, entry: Entry) -> Iterator[Finding]:
        key, person, number = entry.body["key"], entry.body["actor"], entry.number
        if entry.kind == "key.revoked":
            self.revoked.setdefault(key, entry.at)
            if self._active.pop(key, None) != person:
                said = _("Entry %(number)s revokes a key that its account did not have.", number=number)
                yield Finding("key.unknown", said, number)
        elif key in self.holders:
            yield Finding("key.twice", _("Entry %(number)s registers a key a second time.", number=number), number)
        else:
            self.holders[key] = self._active[key] = person

    def compare(self, live: Json) -> Iterator[Finding]:
        for key in sorted(live.keys() | self._active.keys()):
            if live.get(key) != self._active.get(key):
                said = _("The key %(key)s is not held as the entries say: by that account, or at all.", key=key)
                yield Finding("key.differs", said)


class Signatures:
    """A project's chain: each signature is its key's, of the answer before it, and that answer is stored unchanged.

    No key signs anything once it is revoked. Other replays verify the signatures of verdicts and receipts.
    """

    kinds = frozenset({"answer.submitted", "answer.signed", "verdict.sealed", COMMITTED, MERGED})
    held_to = "keys"

    def __init__(self) -> None:
        self._answers = 0
        self._unsigned: Json = None
        self._digests: set[str] = set()
        self._people: dict[str, int] = {}
        self._first_uses: dict[str, int] = {}
        self._uses: dict[int, tuple[str, datetime]] = {}
        self._unverified: defaultdict[str, list[Entry]] = defaultdict(list)
        self._verified = 0
        self._public: dict[str, str] = {}
        self._revoked: dict[str, datetime] = {}
        self.streams = {"keys": self._take_keys, "signatures": self._take_signatures}

    def fold(self, entry: Entry) -> Iterator[Finding]:
        body, number = entry.body, entry.number
        if entry.kind == "answer.submitted":
            self._answers += 1
            self._unsigned = (body.get("actor"), body.get("model"))
            return
        if key := body.get("key"):
            self._uses[number] = (key, entry.at)
        if entry.kind != "answer.signed":
            return
        author = (body["actor"], body["model"])
        if author != self._unsigned or self._people.setdefault(body["key"], body["actor"]) != body["actor"]:
            said = _("The signature in entry %(number)s is not by the author of the answer before it.", number=number)
            yield Finding("signature.misplaced", said, number)
        if body["signature"] in self._digests:
            said = _("Entry %(number)s uses a signature a second time.", number=number)
            yield Finding("signature.twice", said, number)
        self._unsigned = None
        self._digests.add(body["signature"])
        self._first_uses.setdefault(body["key"], number)
        self._unverified[body["signature"]].append(entry)

    def cross(self, site: Keys) -> Iterator[Finding]:
        for key, person in self._people.items():
            if site.holders.get(key) != person:
                number = self._first_uses[key]
                said = _("Entry %(number)s is signed by a key that its author never registered.", number=number)
                yield Finding("signature.stranger", said, number)
        yield from self._late_uses(site.revoked)

    def _late_uses(self, revoked: Mapping[str, datetime]) -> Iterator[Finding]:
        """Each is named once, though both the site's chain and the live state may show it."""
        late = [number for number, (key, at) in self._uses.items() if at - revoked.get(key, at) > CLOCKS_MAY_DIFFER]
        for number in late:
            del self._uses[number]
            said = _("Entry %(number)s is signed by a key that had been revoked by then.", number=number)
            yield Finding("signature.revoked", said, number)

    def _take_keys(self, rows: Json) -> Iterable[Finding]:
        self._public |= {key: public for key, public, _at in rows}
        self._revoked |= {key: datetime.fromisoformat(at) for key, _public, at in rows if at}
        return ()

    def _take_signatures(self, rows: Json) -> Iterator[Finding]:
        for kept in rows:
            for entry in self._unverified.pop(kept["digest"], ()):
                yield from self._verify(entry, kept)

    def _verify(self, entry: Entry, kept: Json) -> Iterator[Finding]:
        body, number = entry.body, entry.number
        if (public := self._public.get(body["key"])) is None:
            yield _missing(entry)
        elif not _holds(entry, public, kept["value"]):
            said = _("The key that entry %(number)s names did not sign that answer.", number=number)
            yield Finding("signature.forged", said, number)
        elif any(kept[name] != body[name] for name in ("card", "text", "model")):
            said = _("The answer of entry %(number)s, or its card, was changed after it was signed.", number=number)
            yield Finding("answer.changed", said, number)
        else:
            self._verified += 1

    def compare(self, _live: Json) -> Iterator[Finding]:
        yield from (_missing(entry) for entries in self._unverified.values() for entry in entries)
        yield from self._late_uses(self._revoked)

    def notes(self) -> Iterator[str]:
        if self._answers:
            counts = {"signed": len(self._digests), "answers": self._answers, "checked": self._verified}
            yield _("Answers: %(answers)s. Signed by their authors: %(signed)s. Verified here: %(checked)s.", **counts)


def _missing(entry: Entry) -> Finding:
    said = _("The site did not give the signature or the key of entry %(number)s.", number=entry.number)
    return Finding("signature.missing", said, entry.number)


def _holds(entry: Entry, public: str, value: str) -> bool:
    body = entry.body
    key, signature = PublicKey(from_text(public, PUBLIC_BYTES)), from_text(value, SIGNATURE_BYTES)
    facts = {name: body[name] for name in ("card", "text", "model")}
    is_named = (key.id, hashlib.sha256(signature).hexdigest()) == (body["key"], body["signature"])
    return is_named and key.has_signed(statements.answer(body["site"], project=str(entry.chain), **facts), signature)
