"""What the files in locale/ should hold, given the source and the translations so far, and what is wrong with them."""

import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.plurals import get_plural
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import to_locale

from apps.wording import LOCALE
from tests.languages.libraries import is_translated_by_library, shown_by_libraries
from tests.languages.messages import Marked, Message, marked

DOMAINS = ("django", "djangojs")

# What a translation must keep: places for values, tags, entities, and an app's own placeholders.
_KEPT = re.compile(r"%\(\w+\)[-#0-9.]*[a-z]|%[%sd]|\{\w*\}|</?(?:a|b|br|code|em|kbd|small|span|strong|time)\b[^>]*>")


def locales() -> list[str]:
    return [to_locale(code) for code, _name in settings.LANGUAGES if code != "en"]


@cache
def own_messages() -> list[Marked]:
    return list(marked())


def key_of(message: Message) -> str:
    return hashlib.sha256(f"{message.context}{message.id}".encode()).hexdigest()[:10]


class _Catalog(Catalog):
    """With no dates and no names, so that it changes only when a message does."""

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        return [
            ("Language", str(self.locale_identifier)),
            ("MIME-Version", "1.0"),
            ("Content-Type", "text/plain; charset=UTF-8"),
            ("Content-Transfer-Encoding", "8bit"),
            ("Plural-Forms", str(get_plural(self.locale))),
        ]


class Translations:
    """One language's. A message that pages and scripts share is translated once."""

    def __init__(self, locale: str, folder: Path = LOCALE, source: list[Marked] | None = None) -> None:
        self.locale, self._folder, self._source = locale, folder / locale / "LC_MESSAGES", source
        self.texts: dict[tuple[str | None, str], tuple[str, ...]] = {}
        self.fuzzy: set[tuple[str | None, str]] = set()
        for path in sorted(self._folder.glob("*.po"), reverse=True):
            with path.open("rb") as file:
                for entry in read_po(file, abort_invalid=True):
                    key = (entry.context, entry.id[0] if entry.pluralizable else entry.id)
                    texts = tuple(entry.string) if entry.pluralizable else (entry.string,)
                    if entry.id and all(texts):
                        self.texts[key] = texts
                        self.fuzzy |= {key} if entry.fuzzy else set()

    @property
    def wanted(self) -> list[Marked]:
        """A library's own translation stands, unless a better one has been written here."""
        return self._source or own_messages() + [
            each
            for each in shown_by_libraries()
            if self.of(each.message) or not is_translated_by_library(each.message, self.locale)
        ]

    def of(self, message: Message) -> tuple[str, ...]:
        return self.texts.get((message.context, message.id), ())

    def missing(self) -> dict[Message, str]:
        """Each with the first file that holds it."""
        found: dict[Message, str] = {}
        for each in self.wanted:
            if not self.of(each.message):
                found.setdefault(each.message, each.path)
        return found

    def faults(self) -> Iterator[str]:
        for message in dict.fromkeys(each.message for each in self.wanted):
            if (message.context, message.id) in self.fuzzy:
                yield f"Still marked fuzzy: {message.id}"
            kept = {*_KEPT.findall(message.plural or message.id)}
            tags = Counter(each for each in _KEPT.findall(message.plural or message.id) if each[0] == "<")
            for text in self.of(message):
                found = _KEPT.findall(text)
                stray = "%" in _KEPT.sub("", text) and any(each[0] == "%" for each in kept)
                if {*found} != kept or stray or Counter(each for each in found if each[0] == "<") != tags:
                    yield f"Its placeholders or tags differ: {message.id} → {text}"

    def files(self) -> dict[Path, bytes]:
        files = {}
        for domain in DOMAINS:
            catalog = _Catalog(
                self.locale, header_comment="# Model-written. docs/languages.md has the glossary.", fuzzy=False
            )
            messages = {each.message for each in self.wanted if each.domain == domain}
            # Of two that differ only in having a plural, gettext finds both under the one that has.
            for message in sorted(messages, key=lambda each: (each.id, each.context or "", not each.plural)):
                texts, is_fuzzy = self.of(message) or ("",), (message.context, message.id) in self.fuzzy
                if not catalog.get(message.id, message.context):
                    entry = catalog.add(
                        (message.id, message.plural) if message.plural else message.id,
                        texts if message.plural else texts[0],
                        context=message.context,
                    )
                    entry.flags = {"fuzzy"} if is_fuzzy else set()
            write_po(source := io.BytesIO(), catalog, width=0, no_location=True)
            write_mo(compiled := io.BytesIO(), catalog)
            files[self._folder / f"{domain}.po"] = source.getvalue().rstrip() + b"\n"
            files[self._folder / f"{domain}.mo"] = compiled.getvalue()
        return files


def stored_list() -> dict[Path, bytes]:
    messages = sorted({each.message.id for each in own_messages() if each.is_stored})
    return {LOCALE / "stored.json": f"{json.dumps(messages, ensure_ascii=False, indent=2)}\n".encode()}


def stale(files: dict[Path, bytes]) -> list[str]:
    return [path.name for path, content in files.items() if not path.exists() or path.read_bytes() != content]
