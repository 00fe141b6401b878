"""Ranks texts by BM25, in an index that Tantivy keeps in memory."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from tantivy import Document, Index, Occur, Query, SchemaBuilder

from apps.finding.terms import terms

Needs = Sequence[Collection[str]]
"""Groups of labels. A text is considered only if it has a label from every group."""

_MOST_TERMS = 100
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
    labels: Sequence[str] = ()


def _one_of(field: str, values: Collection[str]) -> tuple[Occur, Query]:
    choices = [(Occur.Should, Query.term_query(_SCHEMA, field, each, "basic")) for each in values]
    return Occur.Must, Query.const_score_query(Query.boolean_query(choices), 0)


class Words:
    def __init__(self) -> None:
        self._index = Index(_SCHEMA)
        self._index.config_reader("manual")

    def change(self, removed: Iterable[str], added: Iterable[Text]) -> None:
        # A writer owns threads, so none is kept between changes.
        with self._index.writer(_LEAST_HEAP, 1) as writer:
            for key in removed:
                writer.delete_documents_by_term("key", key)
            for each in added:
                said = " ".join(terms(each.title) * 2 + terms(each.text))
                writer.add_document(Document(key=each.key, label=[_EVERY, *each.labels], term=said))
        self._index.reload()

    def best(self, query: str, needs: Needs, limit: int, keys: Collection[str] | None = None) -> dict[str, float]:
        """Each score is about the share of the query that the text holds, with rare words counting for more."""
        searcher = self._index.searcher()
        asked = list(dict.fromkeys(terms(query, is_query=True)))[:_MOST_TERMS]
        known = {term: count for term in asked if (count := searcher.doc_freq("term", term))}
        if not known:
            return {}
        # As in Tantivy's own sums, removed texts count until their segment is merged.
        total = searcher.doc_freq("label", _EVERY)
        rarity = sum(math.log(1 + (total - count + 0.5) / (count + 0.5)) for count in known.values())
        whole = rarity * len(asked) / len(known)
        matches = Query.boolean_query([(Occur.Should, Query.term_query(_SCHEMA, "term", t, "freq")) for t in known])
        filters = [_one_of("label", group) for group in needs] + ([] if keys is None else [_one_of("key", keys)])
        hits = searcher.search(Query.boolean_query([(Occur.Must, matches), *filters]), limit, count=False).hits
        return {searcher.doc(address)["key"][0]: score / whole for score, address in hits}
