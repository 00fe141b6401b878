"""The replay of receipts. Each is for verified work, follows the one before it, and is signed by the key it names."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict

from apps.audit.entries import Entry, Finding
from apps.audit.works import CELL, COMMITTED, MERGED, RELEASE, Receipt, Work, blobs_hash, may_follow
from apps.formats.files import Json
from apps.signing import statements
from apps.signing.keys import PUBLIC_BYTES, SIGNATURE_BYTES, PublicKey, from_text
from apps.wording import _


class Receipts:
    kinds = frozenset({CELL, RELEASE, COMMITTED, MERGED})

    def __init__(self) -> None:
        self.works: dict[int, Work] = {}
        self.current: dict[int, Receipt] = {}
        self._entries: dict[int, Entry] = {}

    def fold(self, entry: Entry) -> Iterator[Finding]:
        number = entry.number
        if entry.kind in (CELL, RELEASE):
            self.works[number] = Work(number, entry.kind, entry.body)
            return
        receipt = Receipt.among(entry.body)
        work, earlier = self.works.get(receipt.work), self.current.get(receipt.work)
        if work is None or not (work.is_release or receipt.blobs == blobs_hash(work.blobs)):
            said = _("Entry %(number)s is a receipt for files that were never verified.", number=number)
            yield Finding("receipt.unverified", said, number)
            return
        if earlier and not may_follow(earlier, receipt):
            said = _("Entry %(number)s contradicts an earlier receipt for the same work.", number=number)
            yield Finding("receipt.contradicts", said, number)
        self.current[receipt.work], self._entries[receipt.work] = receipt, entry

    def compare(self, live: Json) -> Iterator[Finding]:
        rows = {row["work"]: row for row in live["receipts"]}
        for work in sorted(rows.keys() | self.current.keys()):
            row, receipt = rows.get(work), self.current.get(work)
            if row is None or Receipt.among(row) != receipt:
                said = _("The site and the entries disagree about the receipt for entry %(number)s.", number=work)
                yield Finding("receipt.differs", said, work)
            elif not _is_signed(entry := self._entries[work], live["keys"][row["key"]], row["signature"]):
                said = _("The key that entry %(number)s names did not sign that receipt.", number=entry.number)
                yield Finding("receipt.forged", said, entry.number)

    def notes(self) -> Iterator[str]:
        if self.current:
            yield _("Commits with a signed receipt: %(count)s.", count=len(self.current))


def _is_signed(entry: Entry, public: str, value: str) -> bool:
    body = entry.body
    key, signature = PublicKey(from_text(public, PUBLIC_BYTES)), from_text(value, SIGNATURE_BYTES)
    statement = statements.receipt(body["site"], project=str(entry.chain), **asdict(Receipt.among(body)))
    is_named = (key.id, hashlib.sha256(signature).hexdigest()) == (body["key"], body["signature"])
    return is_named and key.has_signed(statement, signature)
