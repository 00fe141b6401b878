"""A drawn view as an example sees it: its visible text, and its controls by their labels."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from apps.formats.files import Json
from apps.wording import _

FIELD_TAGS = ("input", "select", "textarea")
BUTTON_TYPES = ("submit", "reset", "button")
_UNSEEN_TAGS = ("datalist", "defs", "desc", "title", "textarea")
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_PART_TAGS = ("li", "tr", "article", "section", "aside", "fieldset", "dialog")
# Chinese, Japanese and Thai put no spaces between words, so there any character can end one.
_UNSPACED = "\u0e00-\u0e7f\u2e80-\u9fff\uf900-\ufaff"
_WORD = rf"[^\W{_UNSPACED}]"


class StepFailed(Exception):
    pass


def tidy(text: str) -> str:
    return " ".join(text.split())


def holds_words(text: str, wanted: str) -> bool:
    wanted = tidy(wanted)
    before = f"(?<!{_WORD})" if re.match(_WORD, wanted) else ""
    after = f"(?!{_WORD})" if re.match(_WORD, wanted[-1:]) else ""
    return wanted in text and bool(re.search(before + re.escape(wanted) + after, text))


class Element:
    def __init__(self, node: Json, parent: "Element | None", opened: Callable[["Element"], bool]) -> None:
        self.tag: str = node["tag"]
        self.attrs: dict[str, Json] = node["attrs"]
        self.on: dict[str, Json] = node.get("on", {})
        self.id: str = node.get("id", "")
        self.keyed = "key" in node
        self.parent = parent
        self.children = [each if isinstance(each, str) else Element(each, self, opened) for each in node["children"]]
        self._folded = self.tag == "details" and not opened(self)

    @property
    def type(self) -> str:
        return str(self.attrs.get("type", {"input": "text", "button": "submit"}.get(self.tag, self.tag)))

    @property
    def _hidden(self) -> bool:
        closed = self.tag == "dialog" and not self.attrs.get("open")
        unseen = self.attrs.get("hidden") or self.type == "hidden" or _UNSEEN_STYLE.search(self.attrs.get("style", ""))
        return bool(closed or unseen)

    def _shown(self) -> list["Element | str"]:
        if self._folded:
            return [each for each in self.children if isinstance(each, Element) and each.tag == "summary"]
        return [each for each in self.children if isinstance(each, str) or not each._hidden]

    def walk(self, *, hidden_too: bool = False) -> Iterator["Element"]:
        yield self
        for child in self.children if hidden_too else self._shown():
            if isinstance(child, Element):
                yield from child.walk(hidden_too=hidden_too)

    def upwards(self) -> Iterator["Element"]:
        yield self
        if self.parent:
            yield from self.parent.upwards()

    def closest(self, tag: str) -> "Element | None":
        return next((each for each in self.upwards() if each.tag == tag), None)

    @cached_property
    def text(self) -> str:
        if self.tag == "input" and self.type in BUTTON_TYPES:
            return tidy(self.attrs.get("value", ""))
        shown = () if self.tag in _UNSEEN_TAGS else self._shown()
        return tidy(" ".join(each if isinstance(each, str) else each.text for each in shown))

    @property
    def _label_text(self) -> str:
        controls = (*FIELD_TAGS, "button", "output")
        parts = (
            each if isinstance(each, str) else "" if each.tag in controls else each._label_text
            for each in self._shown()
        )
        return tidy(" ".join(parts))

    @property
    def is_button(self) -> bool:
        named = self.tag in ("button", "a", "summary") or self.attrs.get("role") in ("button", "link", "tab")
        return named or (self.tag == "input" and self.type in BUTTON_TYPES)

    @property
    def disabled(self) -> bool:
        return any(each.attrs.get("disabled") for each in self.upwards() if each is self or each.tag == "fieldset")

    def label(self, labels_for: dict[str, "Element"]) -> str | None:
        if "aria-label" in self.attrs:
            return tidy(self.attrs["aria-label"])
        if self.tag in (*FIELD_TAGS, "output", "meter", "progress") and not self.is_button:
            label = labels_for.get(self.attrs.get("id", "")) or self.closest("label")
            return label._label_text if label else None
        return self.text if self.is_button else None


def _nearness(element: Element, near: str) -> tuple[int, int] | None:
    """The size of the smallest enclosing element that holds the text."""
    shared = next((each for each in element.upwards() if holds_words(each.text, near)), None)
    return (len(shared.text), sum(1 for _each in shared.walk())) if shared else None


def find(root: Element, label: str, near: str | None, usable: Callable[[Element], bool]) -> Element:
    elements = list(root.walk())
    labels_for = {each.attrs["for"]: each for each in elements if each.tag == "label" and each.attrs.get("for")}
    labelled = [(each, text) for each in elements if usable(each) and (text := each.label(labels_for))]
    matches = [each for each, text in labelled if text == tidy(label)]
    if not matches:
        known = ", ".join(f"“{text}”" for text in list(dict.fromkeys(text for _each, text in labelled))[:30])
        raise StepFailed(
            _("Nothing suitable is labelled “%(label)s”. The labels are: %(all)s.", label=label, all=known)
        )
    if near is not None:
        sizes = [_nearness(each, near) for each in matches]
        if not any(sizes):
            raise StepFailed(_("“%(near)s” is not on the page.", near=near))
        matches = [each for each, size in zip(matches, sizes, strict=True) if size == min(filter(None, sizes))]
    if len(matches) > 1:
        raise StepFailed(
            _("%(n)s things are labelled “%(label)s”. It must be exactly one.", n=len(matches), label=label)
        )
    return matches[0]


def parts_near(root: Element, near: str) -> list[Element]:
    """For each place that shows the text: the item, row, card or section around it, else the page."""
    holders = [each for each in root.walk() if holds_words(each.text, near)]
    if not holders:
        raise StepFailed(_("“%(near)s” is not on the page.", near=near))
    outer = {id(each.parent) for each in holders}
    innermost = [each for each in holders if id(each) not in outer]
    return [next((up for up in each.upwards() if up.keyed or up.tag in _PART_TAGS), root) for each in innermost]
