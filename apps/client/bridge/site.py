"""The project's side. Every reply is checked for its shape here, and for its paths and hashes before it is pushed."""

from dataclasses import asdict
from typing import NamedTuple

from apps.audit.works import CELL, RELEASE, Receipt, Work
from apps.client.replies import NUMBER, TEXT, expect, having, many, maybe
from apps.signing import statements
from apps.signing.client import Client
from apps.signing.statements import Signed

_HASH = TEXT | {"pattern": r"^([0-9a-f]{40}|[0-9a-f]{64})\Z"}
_RECEIPT = having(
    work=NUMBER,
    **dict.fromkeys(("commit", "parent", "blobs"), _HASH),
    **dict.fromkeys(("branch", "base", "folder", "pull", "replaces"), TEXT),
    merge={"anyOf": [_HASH, {"const": ""}]},
)
_FACTS = {
    RELEASE: having(release=NUMBER, hash=_HASH),
    CELL: having(
        cell=NUMBER,
        goal=TEXT,
        branch=TEXT,
        commit=_HASH,
        **dict.fromkeys(("scope", "deletions", "unchecked"), many(TEXT)),
        reads={"type": "object", "additionalProperties": _HASH},
        files={"type": "object", "additionalProperties": having(blob=_HASH, sha256=_HASH)},
    ),
}
_WORKS = [
    having(number=NUMBER, entry_kind={"const": kind}, facts=facts, receipt=maybe(_RECEIPT))
    for kind, facts in _FACTS.items()
]
_BRIDGING = having(project=TEXT | {"pattern": r"^[0-9a-f-]{36}\Z"}, base=TEXT, works=many({"anyOf": _WORKS}))
_CONTENTS = having(
    files={"type": "object", "additionalProperties": TEXT},
    authors=many(having(name=TEXT, address=TEXT)),
    models=many(TEXT),
)


class Contents(NamedTuple):
    files: dict[str, str]
    authors: list[tuple[str, str]]
    """Each one's name, and an address if they chose one."""
    models: list[str]


class Site:
    """Raises Failure."""

    def __init__(self, client: Client, slug: str) -> None:
        self._client, self.slug, self._at = client, slug, f"projects/{slug}/bridge/"
        self.page = f"{client.url}/p/{slug}/"
        self.refresh()

    def refresh(self) -> None:
        said = expect(self._client, _BRIDGING, self._client.call("GET", self._at))
        self.project: str = said["project"]
        self.base: str = said["base"]
        self.works = [Work(int(each["number"]), each["entry_kind"], each["facts"]) for each in said["works"]]
        receipts = [Receipt.among(each["receipt"]) for each in said["works"] if each["receipt"]]
        self.receipts = {receipt.work: receipt for receipt in receipts}

    def contents(self, work: Work) -> Contents:
        said = expect(self._client, _CONTENTS, self._client.call("GET", f"{self._at}works/{work.number}/"))
        return Contents(said["files"], [(each["name"], each["address"]) for each in said["authors"]], said["models"])

    def hand_in(self, receipt: Receipt) -> None:
        key, facts = self._client.key, asdict(receipt)
        signature = key.sign(statements.receipt(self._client.site, project=self.project, **facts))
        self._client.call("POST", self._at, facts | {"signature": str(Signed(key.id, signature))})
        self.receipts[receipt.work] = receipt
