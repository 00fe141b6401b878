"""The manual's links and pictures lead somewhere, and its index has every page."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
INDEX = ROOT / "docs/README.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them: a repeated heading gets a number."""
    seen = Counter()
    for opening, inline in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(child.content for child in inline.children)
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def links(page):
    for token in tokens(page):
        for child in token.children or ():
            if address := child.attrGet("href") or child.attrGet("src"):
                parts = urlsplit(address)
                if not parts.scheme:
                    target = (page.parent / unquote(parts.path)).resolve() if parts.path else page
                    yield address, target, unquote(parts.fragment)


def broken(page):
    return [
        address
        for address, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_every_relative_link_and_anchor_resolves():
    assert {str(page.relative_to(ROOT)): found for page in PAGES if (found := broken(page))} == {}


def test_the_index_has_every_page():
    listed = {target for _address, target, _anchor in links(INDEX)}
    assert {page.resolve() for page in PAGES[1:] if page != INDEX} - listed == set()


def test_a_missing_page_picture_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `owner's` page\n\n```\n# Code\n```\n\n[a](#the-owners-page) [b](#code) [c](gone.md) ![d](gone.png)\n"
    )
    assert broken(page) == ["#code", "gone.md", "gone.png"]
