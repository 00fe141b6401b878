"""Finds every marked message in the source, with no gettext program."""

import ast
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.utils.translation.template import templatize

from apps.deliberation import folders
from apps.skills import library

ROOT = Path(__file__).parents[2]

# For each function, the places of its context, its message and its plural.
_MARKERS = {
    **dict.fromkeys(("_", "gettext", "gettext_lazy", "gettext_noop", "english"), (None, 0, None)),
    **dict.fromkeys(("ngettext", "ngettext_lazy"), (None, 0, 1)),
    **dict.fromkeys(("pgettext", "pgettext_lazy"), (0, 1, None)),
    **dict.fromkeys(("npgettext", "npgettext_lazy"), (0, 1, 2)),
}
_JAVASCRIPT_MARKERS = DEFAULT_KEYWORDS | {"english": None}
_MAY_MARK = re.compile("gettext|apps.wording")
# Code whose words are stored, or sent over a socket, in English. Elsewhere `english()` marks such a message.
_STORED = ("apps/formats/", "apps/gate/", "apps/sandbox/")
_NEVER_STORED = ("apps/formats/differences.py", "apps/formats/scripts.py", "apps/gate/report.py")
_TEXT = r"""u?(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_TEMPLATE_CALL = re.compile(rf"\b(?:n?p?gettext|_)\({_TEXT}(?:, (?:{_TEXT}|count))*,?\)")


class Message(NamedTuple):
    id: str
    plural: str | None = None
    context: str | None = None


def _calls(tree: ast.AST) -> Iterator[tuple[str, Message]]:
    for node in ast.walk(tree):
        name = isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", ""))
        if name in _MARKERS:
            texts = [each.value if isinstance(each, ast.Constant) else None for each in node.args] + [None] * 3
            context, text, plural = (None if place is None else texts[place] for place in _MARKERS[name])
            if text:
                yield name, Message(text, plural, context)


def in_python(source: str) -> Iterator[tuple[str, Message]]:
    """Each with the name of the function that marks it."""
    return _calls(ast.parse(source))


def in_template(source: str) -> Iterator[Message]:
    for call in _TEMPLATE_CALL.findall(templatize(source)):
        yield from (message for _name, message in _calls(ast.parse(call)))


def in_javascript(source: str) -> Iterator[Message]:
    for _line, text, _comments, context in extract("javascript", io.BytesIO(source.encode()), _JAVASCRIPT_MARKERS):
        yield Message(*([text, None] if isinstance(text, str) else text), context)


def own_files(*suffixes: str) -> list[Path]:
    found = (path for folder in ("apps", "config", "static", "templates") for path in (ROOT / folder).rglob("*"))
    return sorted(path for path in found if path.suffix in suffixes and not {"vendor", "migrations"} & {*path.parts})


def own_templates() -> list[Path]:
    return [path for path in own_files(".html", ".txt") if "templates" in path.relative_to(ROOT).parts]


class Marked(NamedTuple):
    domain: str
    message: Message
    path: str
    is_stored: bool = False


def _shipped() -> Iterator[Marked]:
    """What lists say of the Skills and the councils that come with Waggle."""
    for skill in library.shipped().values():
        yield Marked("django", Message(skill.description), "apps/skills/library")
    for package in map(folders.shipped, folders.shipped_names()):
        yield Marked("django", Message(package.manifest.name), "apps/deliberation/packages", is_stored=True)
        yield Marked("django", Message(package.summary), "apps/deliberation/packages")


def marked() -> Iterator[Marked]:
    yield from _shipped()
    for path in [*own_files(".py", ".js"), *own_templates()]:
        source, name = path.read_text(encoding="utf-8"), path.relative_to(ROOT).as_posix()
        is_stored = name.startswith(_STORED) and name not in _NEVER_STORED
        if path.suffix == ".py":
            for marker, message in in_python(source) if _MAY_MARK.search(source) else ():
                yield Marked("django", message, name, is_stored or marker == "english")
        elif path.suffix == ".js":
            for message in in_javascript(source) if "gettext(" in source or "english(" in source else ():
                yield Marked("djangojs", message, name)
                # The kernel runs in browsers, and also on the server, where it speaks English.
                yield from [Marked("django", message, name, is_stored)] if is_stored else []
        else:
            yield from (Marked("django", message, name) for message in in_template(source))
