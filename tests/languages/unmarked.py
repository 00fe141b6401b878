"""Finds words that a template shows without marking them for translation."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from django.template.base import Lexer, TokenType

from tests.languages.messages import ROOT, own_templates

_SPOKEN_ATTRIBUTES = (
    "alt",
    "aria-label",
    "aria-description",
    "aria-valuetext",
    "data-done",
    "hx-confirm",
    "placeholder",
    "title",
)
_LITERAL_TAGS = ("code", "kbd", "pre", "samp", "script", "style", "textarea")
_SKIPPED_BLOCKS = ("blocktranslate", "blocktrans", "comment")
_CLASS_BLOCKS = ("block width",)
# The same in every language: names, formats, addresses and paths.
_NAMES = re.compile(r"\b(?:Waggle|BeeHub|GitHub|OpenAPI|JSON|CSV|API|UTC|AI)\b|\S*[/@]\S*")
_WORD = re.compile(r"[A-Za-z]{2}")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._literal: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _LITERAL_TAGS or ("translate", "no") in attrs or self._literal[-1:] == [tag]:
            self._literal += [] if tag == "input" else [tag]
        if ("translate", "no") not in attrs:
            self.texts += [value for name, value in attrs if value and name in _SPOKEN_ATTRIBUTES]

    def handle_endtag(self, tag: str) -> None:
        if self._literal[-1:] == [tag]:
            self._literal.pop()

    def handle_data(self, data: str) -> None:
        self.texts += [] if self._literal else [data]


def texts_in(html: str) -> list[str]:
    """What a person reads or hears, apart from code and whatever is marked `translate="no"`."""
    reader = _Reader()
    reader.feed(html)
    reader.close()
    return [" ".join(text.split()) for text in reader.texts if text.strip()]


def unmarked_in(source: str) -> list[str]:
    pieces, skipping = [], None
    for token in Lexer(source).tokenize():
        name = token.contents.partition(" ")[0] if token.token_type == TokenType.BLOCK else ""
        if skipping:
            skipping = None if name == f"end{skipping}" else skipping
        elif name in _SKIPPED_BLOCKS or token.contents in _CLASS_BLOCKS:
            skipping = name
        else:
            pieces.append(token.contents if token.token_type == TokenType.TEXT else " ")
    # A tag's own name may be chosen by an {% if %}.
    html = re.sub(r"(</?) +", r"\1", "".join(pieces))
    return [text for text in texts_in(html) if _WORD.search(_NAMES.sub("", text))]


def unmarked_text() -> Iterator[tuple[str, str]]:
    for path in (path for path in own_templates() if path.name != "robots.txt"):
        yield from ((str(path.relative_to(ROOT)), text) for text in unmarked_in(path.read_text(encoding="utf-8")))
