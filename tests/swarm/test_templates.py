import re
from html.parser import HTMLParser

import pytest
from django.conf import settings

TEMPLATES = settings.BASE_DIR / "templates"
_TEMPLATE_SYNTAX = re.compile(r"\{% blocktranslate.*?endblocktranslate %\}|\{%.*?%\}|\{\{.*?\}\}|\{#.*?#\}", re.DOTALL)


class _Words(HTMLParser):
    """The words that a person would read or hear. Commands, in `code`, are the same in every language."""

    def __init__(self):
        super().__init__()
        self.found, self._literal = [], False

    def handle_starttag(self, tag, attrs):
        self._literal = tag in ("code", "script", "style")
        self.found += [
            value for name, value in attrs if name in ("alt", "title", "placeholder", "aria-label", "data-done")
        ]

    def handle_endtag(self, tag):
        self._literal = False

    def handle_data(self, data):
        self.found += [] if self._literal else [data]


def unmarked_words(source):
    parser = _Words()
    parser.feed(_TEMPLATE_SYNTAX.sub("", re.sub(r"\{% block width %\}\w*", "", source)))
    parser.close()
    return [word for word in re.findall(r"[^\W\d]+", " ".join(parser.found)) if word != "Waggle"]


def test_the_scan_finds_unmarked_text_and_labels():
    assert unmarked_words('<p aria-label="Menu">{% translate "Yes" %} {{ x }} Hello</p>') == ["Menu", "Hello"]


@pytest.mark.parametrize("path", sorted(TEMPLATES.rglob("*.html")), ids=lambda path: str(path.relative_to(TEMPLATES)))
def test_every_visible_string_is_marked_for_translation(path):
    assert unmarked_words(path.read_text("utf-8")) == []
