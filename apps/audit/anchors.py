"""The tree whose root anchors every project's head in the site's chain.

It is a binary trie of SHA-256 hashes. The bits of a project's salted id are the way to its leaf, so one root cannot
hold two heads for one project. Leaves are blinded afresh for each seal, so a proof says nothing of its neighbours.
"""

import hashlib
from collections.abc import Collection, Iterable
from typing import NamedTuple
from uuid import UUID

_EMPTY = bytes(32)
DEEPEST = 256


class Head(NamedTuple):
    chain: UUID
    number: int
    hash: str


def _hash(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def _salted_id(site: str, chain: UUID) -> int:
    return int.from_bytes(_hash(b"id", site.encode(), chain.bytes))


def _goes_right(salted_id: int, depth: int) -> bool:
    return bool(salted_id >> (DEEPEST - 1 - depth) & 1)


def _leaf(head: Head, blind: str) -> bytes:
    return _hash(b"leaf", f"{head.chain} {head.number} {head.hash} {blind}".encode())


class Tree:
    """`site` is the fingerprint of the site's keys. Proofs are kept for the `wanted` chains."""

    def __init__(self, site: str, salt: str, heads: Iterable[Head], wanted: Collection[UUID] = ()) -> None:
        self._salt = salt
        self._paths: dict[UUID, list[str]] = {chain: [] for chain in wanted}
        self.root = self._grow([(_salted_id(site, head.chain), head) for head in heads], 0).hex()

    def _blind(self, chain: UUID) -> str:
        return _hash(b"blind", self._salt.encode(), chain.bytes).hex()

    def _grow(self, heads: list[tuple[int, Head]], depth: int) -> bytes:
        if len(heads) < 2:
            return _leaf(heads[0][1], self._blind(heads[0][1].chain)) if heads else _EMPTY
        sides = [[each for each in heads if _goes_right(each[0], depth) == side] for side in (False, True)]
        hashes = [self._grow(side, depth + 1) for side in sides]
        for side, other in zip(sides, reversed(hashes), strict=True):
            for _id, head in side:
                if head.chain in self._paths:
                    self._paths[head.chain].append(other.hex())
        return _hash(b"node", *hashes)

    def proof(self, chain: UUID) -> tuple[str, list[str]]:
        """The leaf's blind, and the hash beside it at each level, from the leaf up."""
        return self._blind(chain), self._paths[chain]


def root_from(site: str, head: Head, blind: str, path: list[str]) -> str:
    salted_id, found = _salted_id(site, head.chain), _leaf(head, blind)
    for depth, other in zip(reversed(range(len(path))), map(bytes.fromhex, path), strict=True):
        found = _hash(b"node", other, found) if _goes_right(salted_id, depth) else _hash(b"node", found, other)
    return found.hex()
