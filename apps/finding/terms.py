"""Splits text into the terms that are searched: English stems, the parts of names, and pairs of Chinese characters."""

import re
import unicodedata
from itertools import pairwise

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from apps.formats.text import encodable

# Kana and Han characters, which are written without spaces.
_UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002ffff]+)")
_HUMP = re.compile("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_FILLERS = (
    "about also am any been can could did do does each every from had has have he her his how i its let lets me my our "
    "s she should so some t than them those us want was we were what when where which who whose would you your "
    # How a Bee's job is put, whatever it is: "Works out…", "Says whether…".
    "gives makes out says takes tells whether works"
)
_STEMS = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(60))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stopword("english"))
    .filter(Filter.custom_stopword(_FILLERS.split()))
    .filter(Filter.stemmer("english"))
    .build()
)


def spaced(text: str) -> str:
    """`SplitBillBee` becomes `Split Bill Bee`."""
    return _HUMP.sub(" ", unicodedata.normalize("NFKC", encodable(text)))


def is_mostly_unspaced(text: str) -> bool:
    return sum(map(len, _UNSPACED.findall(text))) > len(_UNSPACED.sub(" ", text).split())


def terms(text: str, *, is_query: bool = False) -> list[str]:
    """Single characters are indexed too, but only a character that stands alone asks for them."""
    parts = _UNSPACED.split(spaced(text))
    found = _STEMS.analyze(" ".join(parts[::2]))
    for run in parts[1::2]:
        found += map("".join, pairwise(run))
        if len(run) == 1 or not is_query:
            found += run
    return found
