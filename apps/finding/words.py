"""Ranks texts by BM25, in indexes that Tantivy keeps in memory.

A score depends on the other texts of its index. So each audience has its own, and what an asker may not see moves none.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from tantivy import Document, Index, Occur, Query, SchemaBuilder, Searcher

from apps.finding.terms import terms

Needs = Sequence[Collection[str]]
"""Groups of labels. A text is considered only if it has a label from every group."""

_MOST_TERMS = 100
_MOST_WAITING = 5000
_LEAST_HEAP = 15_000_000
_EVERY = "*"
_SCHEMA = (
    SchemaBuilder()
    .add_text_field("key", stored=True, tokenizer_name="raw", index_option="basic")
    .add_text_field("label", tokenizer_name="raw", index_option="basic")
    .add_text_field("term", tokenizer_name="whitespace", index_option="freq")
    .build()
)


class Text(NamedTuple):
    key: str
    title: str
    text: str
    audience: str
    labels: Sequence[str] = ()


def _one_of(field: str, values: Collection[str]) -> tuple[Occur, Query]:
    choices = [(Occur.Should, Query.term_query(_SCHEMA, field, each, "basic")) for each in values]
    return Occur.Must, Query.const_score_query(Query.boolean_query(choices), 0)


def _rarity(count: int, total: int) -> float:
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


class _Part:
    """One audience's texts. Most projects are seldom searched, so a few changes wait until theirs is."""

    def __init__(self) -> None:
        self._waiting: dict[str, Text | None] = {}

    @cached_property
    def _index(self) -> Index:
        index = Index(_SCHEMA)
        index.config_reader("manual")
        return index

    def put(self, key: str, text: Text | None) -> None:
        self._waiting[key] = text
        if len(self._waiting) >= _MOST_WAITING:
            self._write()

    def _write(self) -> None:
        # A writer owns threads, so none is kept between changes.
        with self._index.writer(_LEAST_HEAP, 1) as writer:
            for key, each in self._waiting.items():
                writer.delete_documents_by_term("key", key)
                if each:
                    said = " ".join(terms(each.title) * 2 + terms(each.text))
                    writer.add_document(Document(key=key, label=[_EVERY, *each.labels], term=said))
        self._index.reload()
        self._waiting.clear()

    def searcher(self) -> Searcher:
        if self._waiting:
            self._write()
        return self._index.searcher()


def _total(searcher: Searcher) -> int:
    """As in Tantivy's own sums, removed texts count until their segment is merged."""
    return searcher.doc_freq("label", _EVERY)


def _matches(searcher: Searcher, weights: Mapping[str, float]) -> Query:
    """Each term counts for its weight, in place of its rarity in this one index."""
    total, choices = _total(searcher), []
    for term, weight in weights.items():
        boost = weight / _rarity(searcher.doc_freq("term", term), total)
        choices.append((Occur.Should, Query.boost_query(Query.term_query(_SCHEMA, "term", term, "freq"), boost)))
    return Query.boolean_query(choices)


class Words:
    def __init__(self) -> None:
        self._parts: defaultdict[str, _Part] = defaultdict(_Part)
        self._homes: dict[str, _Part] = {}

    def change(self, removed: Iterable[str], added: Iterable[Text]) -> None:
        for key in removed:
            self._homes.pop(key).put(key, None)
        for each in added:
            self._homes[each.key] = part = self._parts[each.audience]
            part.put(each.key, each)

    def best(
        self, query: str, audiences: Collection[str], needs: Needs, limit: int, keys: Collection[str] | None = None
    ) -> dict[str, float]:
        """Each score is about the share of the query that the text holds, with rare words counting for more."""
        searchers = [self._parts[each].searcher() for each in dict.fromkeys(audiences) if each in self._parts]
        asked = list(dict.fromkeys(terms(query, is_query=True)))[:_MOST_TERMS]
        counts = {term: sum(each.doc_freq("term", term) for each in searchers) for term in asked}
        total = sum(map(_total, searchers))
        if not (weights := {term: _rarity(count, total) for term, count in counts.items() if count}):
            return {}
        whole = sum(weights.values()) * len(asked) / len(weights)
        filters = [_one_of("label", group) for group in needs] + ([] if keys is None else [_one_of("key", keys)])
        scores: dict[str, float] = {}
        for each in searchers:
            found = each.search(Query.boolean_query([(Occur.Must, _matches(each, weights)), *filters]), limit, False)
            scores |= {each.doc(address)["key"][0]: score / whole for score, address in found.hits}
        return dict(nlargest(limit, scores.items(), key=itemgetter(1)))
