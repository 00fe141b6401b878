"""Ranks vectors by their cosine to a query's, exactly. It needs the `meaning` extra."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from apps.finding.meaning import DIMENSIONS
from apps.finding.words import Needs


def _unpacked(vector: bytes) -> np.ndarray:
    return np.frombuffer(vector, "<f2").astype(np.float32)


class Vectors:
    def __init__(self) -> None:
        self._matrix = np.zeros((64, DIMENSIONS), np.float32)
        self._keys: list[str] = []
        self._held: dict[str, tuple[int, Sequence[str]]] = {}
        self._free: list[int] = []
        self._rows: defaultdict[str, set[int]] = defaultdict(set)

    def remove(self, key: str) -> None:
        if key in self._held:
            row, labels = self._held.pop(key)
            self._free.append(row)
            for label in labels:
                self._rows[label].discard(row)

    def add(self, key: str, vector: bytes, labels: Sequence[str]) -> None:
        if not self._free:
            self._free.append(len(self._keys))
            self._keys.append(key)
        if (row := self._free.pop()) == len(self._matrix):
            self._matrix = np.concatenate([self._matrix, np.zeros_like(self._matrix[: row // 2])])
        self._matrix[row], self._keys[row], self._held[key] = _unpacked(vector), key, (row, labels)
        for label in labels:
            self._rows[label].add(row)

    def _having(self, labels: Collection[str]) -> np.ndarray:
        found = np.zeros(len(self._keys), bool)
        for label in labels:
            rows = self._rows.get(label, set())
            found[np.fromiter(rows, np.intp, len(rows))] = True
        return found

    def best(self, query: bytes, needs: Needs, limit: int) -> list[str]:
        rows = np.flatnonzero(np.logical_and.reduce([self._having(group) for group in needs]))
        if len(rows) > limit:
            # Copying rows out pays only if they are few. `@` would start threads, which costs twice the time.
            is_few = len(rows) * 4 < len(self._keys)
            cosines = np.einsum("ij,j->i", self._matrix[rows if is_few else slice(len(self._keys))], _unpacked(query))
            cosines = cosines if is_few else cosines[rows]
            rows = rows[np.argpartition(-cosines, limit)[:limit]]
        return [self._keys[row] for row in rows]

    def cosines(self, query: bytes, keys: Collection[str]) -> dict[str, float]:
        asked = _unpacked(query)
        return {key: float(self._matrix[self._held[key][0]] @ asked) for key in keys if key in self._held}
