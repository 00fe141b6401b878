"""Finds Waggle's English on a page that should be in another language."""

import re
from collections.abc import Collection
from functools import cache

from tests.languages.catalogues import Translations
from tests.languages.libraries import shown_by_libraries
from tests.languages.unmarked import texts_in

_GAP = re.compile(r"%\(\w+\)[a-z]|%[sd]|\{\w*\}|<[^>]+>")
_LEAST_WORDS = 3


@cache
def _telltales(locale: str) -> list[tuple[str, str, re.Pattern[str] | None]]:
    """Each message's longest run of its own words. One that is too short to tell must stand alone, so has a pattern."""
    translations, found = Translations(locale), []
    # Libraries have messages such as “{}th” and “Connect %(provider)s”, which would fit much of what people write.
    fixed = (each for each in shown_by_libraries() if not _GAP.search(each.message.id))
    for message in {each.message for each in (*translations.wanted, *fixed)}:
        for text in filter(None, (message.id, message.plural)):
            runs = _GAP.split(" ".join(text.split()))
            run = max(runs, key=len).strip()
            if (words := len(re.findall("[A-Za-z]+", run))) and not any(
                run in each for each in translations.of(message)
            ):
                alone = re.compile(r"\S+".join(map(re.escape, runs))) if words < _LEAST_WORDS else None
                found.append((message.id, run, alone))
    return found


def english_in(html: str, *, allowed: Collection[str] = (), locale: str = "zh_Hans") -> list[str]:
    """The messages that a page, or plain text, shows in English.

    Cards and code are left out. `allowed` names messages that are also words of the page's own data, such as “Add”.
    """
    texts = texts_in(html) if "</" in html else [" ".join(line.split()) for line in html.splitlines()]
    whole = "\n".join(texts)
    likely = ((message, alone) for message, run, alone in _telltales(locale) if run in whole)
    return sorted({message for message, alone in likely if not alone or any(map(alone.fullmatch, texts))} - {*allowed})
