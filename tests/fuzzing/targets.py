"""Each parser as a function of any text. It returns if the parser kept its promises, and raises if not."""

import json
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from apps.deliberation import replies, traces
from apps.deliberation.teams.answers import Refused, unwrapped
from apps.formats import templates
from apps.formats.app import App
from apps.formats.compiler import browser_bundle
from apps.formats.files import MAX_DEPTH, depth_of, parse_json
from apps.gate.controls import Controls
from apps.llm.reader import read_answer
from apps.repair.rules.answers import place_in, read_reply
from apps.sandbox.guest import Guest
from tests.apps import app_files

# Fills a template that it is handed, and puts the value into each of its holes.
_SCREEN = """${((strings, value) => html(strings, ...strings.slice(1).map(() => value)))(
  feeds.notes[0].text.split("§"), feeds.notes[0].value)}"""


def answer(text):
    reading = read_answer(text)
    assert reading.files or reading.problems
    for path, content in reading.files.items():
        assert not path.startswith("/")
        assert ".." not in path.split("/")
        content.encode()


def repair_answer(text):
    with suppress(Refused):
        assert unwrapped(text).encode()
    with suppress(Refused):
        for part in read_reply(text).parts:
            part.text.encode()
            assert bool(part.edits) == (part.word == "edit")
            _path, first, last = place_in(part.head)
            assert 0 <= first <= last


def trace(text):
    found = traces.read_traces.__wrapped__(text)
    assert len(found) <= traces.MOST_TRACES
    assert all(each.kind in traces.IMPORTANCE and len(set(each.cites)) == len(each.cites) for each in found)
    assert all(f"@{name}" in text for name in traces.mentions(text))
    said = replies.tidied(text)
    assert b"\0" not in said.encode()
    assert len(traces.read_traces.__wrapped__(said)) <= 1, "A turn has one voice."


def dance_template(text):
    with suppress(templates.BadTemplate):
        node = templates.parse(text)
        assert node == ["value", text] or list(templates.placeholders(node))
        assert all(".".join(keys) in text for keys in templates.placeholders(node))


def frame(text):
    try:
        value = parse_json(text)
    except ValueError:
        return
    assert depth_of(value) <= MAX_DEPTH
    json.dumps(value, allow_nan=False)


@cache
def _guest():
    return Guest(browser_bundle(App.parse(app_files(view=_SCREEN))))


def drawn(template, value="<script>\"'"):
    """The view, or None for a screen that is refused. Each § in the template is a hole."""
    notes = [{"id": "a", "text": template, "value": value}]
    request = {"user": {"id": "ann", "name": "", "role": "visitor"}, "feeds": {"notes": notes}, "draw": True}
    state = _guest().call("tab", state=None, events=[], **request)["state"]
    reply = _guest().call("tab", state=state, events=[{"kind": "answered", "asked": 1}], **request)
    assert ("view" in reply) != bool(reply.get("broken"))
    return reply.get("view")


def _elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from _elements(node["children"])


def screen(text, value="<script>\"'"):
    """The kernel's tree is harmless, and the gate can read it."""
    if (view := drawn(text, value)) is None:
        return
    for node in _elements(view):
        assert node["tag"].lower() not in ("script", "iframe", "style", "object")
        assert not any(name.lower().startswith("on") for name in node["attrs"])
        assert not node["attrs"].get("href", "").strip().lower().startswith("javascript")
    Controls().draw(view)


class Target(NamedTuple):
    check: object
    words: list[str]
    """Pieces of its grammar, from which inputs are made."""


_ANY = [*"\n\r\t \0\ud800\u2028\ufeff\xa0é蜂1a", "```", "````", "~~~", "`", "**", "<think>", "</think>"]
_TAGS = ["p", "a", "form", "label", "select", "option", "textarea", "button", "table", "tr", "th", "td", "time", "svg"]
_TAGS += ["details", "dialog", "fieldset", "progress", "script", "§", ""]
_ATTRIBUTES = ["href", "style", "key", "name", "type", "value", "for", "id", "datetime", "onClick", "max", "min"]
_ATTRIBUTES += ["aria-label", "aria-labelledby", "pattern", "maxlength", "checked", "__proto__"]
TARGETS = {
    "answer": Target(
        answer,
        [
            *("// file: a.js\n", "// file: a.json\n", "// file: a.css\n", "### b/c.js\n", "// end of answer", "../"),
            *("json", "Copy code", "${", "/*", "*/", "//", "...", "[cite: 1]", "const a = ", "> ", "a.js"),
            *"{}[]()\"'/\\,:;“”",
            *_ANY,
        ],
    ),
    "repair_answer": Target(
        repair_answer,
        [
            *("\n!edit a.py\n", "\n!test a.py\n", "\n!at ", "\n!verdict ", "\n!why ", "Verdict: ", "# ", "- ", "Here:"),
            *("\n<<<<<<< SEARCH\n", "\n=======\n", "\n>>>>>>> REPLACE\n", ":12", "-3", " (lines ", "python", "!"),
            *_ANY,
        ],
    ),
    "trace": Target(
        trace,
        [
            *(
                "\n!propose ",
                "!support",
                "！Refute:",
                "!aside ",
                "\n!act ",
                "\n!patch ",
                "\n@#",
                "#a",
                "^1",
                ">2",
                "1. ",
            ),
            *'!#^>@,.-_()[]"“”，',
            *_ANY,
        ],
    ),
    "dance_template": Target(dance_template, ["${", "input", "${a.b}", *"${}.?-", *_ANY]),
    "frame": Target(frame, ['"type"', "1e999", "NaN", "null", "\\ud800", '{"a":', *'{}[]",:-.e09\\', *_ANY]),
    "screen": Target(
        screen,
        [
            *(f"<{tag}{ending}" for tag in _TAGS for ending in (">", " ")),
            *(f" {name}={value}" for name in _ATTRIBUTES for value in ("§", '"a§"')),
            *("<//>", "<input ", "<img ", "/>", " ...§", "<!--", "-->", "javascript:", *"<>/=\"'§\0\n a1"),
        ],
    ),
}
