"""Ranks a set of texts by words and, where there are vectors, by meaning. It knows nothing of the database."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from apps.finding.words import Needs, Text, Words

if TYPE_CHECKING:
    from apps.finding.vectors import Vectors

LEAST_COSINE = 0.25
"""Any two English texts have some cosine. Below this, and with no word in common, they are taken to be unrelated."""


@dataclass(frozen=True)
class Hit:
    key: str
    words: float
    """About the share of the query that it holds: near 1 for all of it, and more in a short text or a title."""
    meaning: float | None
    """The cosine, where both it and the query have a vector."""

    @property
    def score(self) -> float:
        return self.words if self.meaning is None else (self.words + self.meaning) / 2


class Ranking:
    def __init__(self) -> None:
        self._words = Words()
        self._vectors: Vectors | None = None

    def change(self, removed: Collection[str], added: Sequence[tuple[Text, bytes]]) -> None:
        self._words.change(removed, (text for text, _vector in added))
        if self._vectors is None and any(vector for _text, vector in added):
            from apps.finding.vectors import Vectors

            self._vectors = Vectors()
        if self._vectors is not None:
            for key in removed:
                self._vectors.remove(key)
            for text, vector in added:
                if vector:
                    self._vectors.add(text.key, vector, [text.audience, *text.labels])

    def best(
        self,
        query: str,
        vector: bytes,
        audiences: Collection[str],
        needs: Needs,
        limit: int,
        least: float = LEAST_COSINE,
    ) -> list[Hit]:
        """The best `limit` by words together with the best `limit` by meaning, in order of their mixed score."""
        words, cosines = self._words.best(query, audiences, needs, limit), {}
        if vector and self._vectors is not None:
            near = {*self._vectors.best(vector, [audiences, *needs], limit)} - words.keys()
            words |= self._words.best(query, audiences, needs, limit, near) if near else {}
            cosines = self._vectors.cosines(vector, near | words.keys())
        keys = words.keys() | {key for key, cosine in cosines.items() if cosine >= least}
        hits = [Hit(key, words.get(key, 0), cosines.get(key)) for key in keys]
        return sorted(hits, key=lambda hit: (-hit.score, hit.key))
