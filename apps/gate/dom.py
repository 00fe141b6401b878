"""A drawn view as an example sees it: its visible text, and its controls by their labels."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from apps.formats.files import Json
from apps.wording import _

FIELD_TAGS = ("input", "select", "textarea")
BUTTON_TYPES = ("submit", "reset", "button")
TICKED_TYPES = ("checkbox", "radio")
_IMPLIED_TYPES = {"input": "text", "button": "submit"}
_UNSEEN_TAGS = ("datalist", "defs", "desc", "title", "textarea")
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_ITEM_TAGS = ("li", "tr", "article")
_SECTION_TAGS = ("section", "aside", "fieldset", "dialog", "body")
_BLOCK_TAGS = ("div", "p", "form", "details", "figure")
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
        self.type: str = self.attrs.get("type", _IMPLIED_TYPES.get(self.tag, self.tag))
        self.keyed = "key" in node
        self.parent = parent
        self.children = [each if isinstance(each, str) else Element(each, self, opened) for each in node["children"]]
        self._folded = self.tag == "details" and not opened(self)

    @property
    def _hidden(self) -> bool:
        closed = self.tag == "dialog" and not self.attrs.get("open")
        if closed or not self.attrs:
            return closed
        unseen = self.attrs.get("hidden") or self.type == "hidden" or _UNSEEN_STYLE.search(self.attrs.get("style", ""))
        return bool(unseen)

    def _shown(self) -> list["Element | str"]:
        if self._folded:
            return [each for each in self.children if isinstance(each, Element) and each.tag == "summary"]
        return [each for each in self.children if isinstance(each, str) or not each._hidden]

    def walk(self, *, hidden_too: bool = False) -> Iterator["Element"]:
        ahead: list[Element | str] = [self]
        while ahead:
            if not isinstance(each := ahead.pop(), str):
                yield each
                ahead += reversed(each.children if hidden_too else each._shown())

    def upwards(self) -> Iterator["Element"]:
        each: Element | None = self
        while each:
            yield each
            each = each.parent

    def handler(self, event: str) -> "Element | None":
        """The nearest element, from this one outwards, that takes the event."""
        return next((each for each in self.upwards() if event in each.on), None)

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
    def is_field(self) -> bool:
        return self.tag in FIELD_TAGS and not self.is_button

    @property
    def is_tick_box(self) -> bool:
        """Radio buttons too."""
        return self.type in TICKED_TYPES

    @property
    def is_text_field(self) -> bool:
        return self.is_field and self.tag != "select" and self.type != "file" and not self.is_tick_box

    @property
    def options(self) -> list["Element"]:
        return [each for each in self.walk() if each.tag == "option"]

    @property
    def disabled(self) -> bool:
        return any(each.attrs.get("disabled") for each in self.upwards() if each is self or each.tag == "fieldset")

    def label(self, labels_for: dict[str, "Element"]) -> str | None:
        if "aria-label" in self.attrs:
            return tidy(self.attrs["aria-label"])
        label = labels_for.get(self.attrs.get("id", ""))
        if self.tag in (*FIELD_TAGS, "output", "meter", "progress") and not self.is_button:
            label = label or self.closest("label")
        if label:
            return label._label_text
        return self.text if self.is_button else None


def labels_by_target(elements: list[Element]) -> dict[str, Element]:
    return {each.attrs["for"]: each for each in elements if each.tag == "label" and each.attrs.get("for")}


def _nearness(element: Element, near: str) -> tuple[int, int] | None:
    """The size of the smallest enclosing element that holds the text."""
    shared = next((each for each in element.upwards() if holds_words(each.text, near)), None)
    return (len(shared.text), sum(1 for _each in shared.walk())) if shared else None


def find(
    root: Element, label: str, near: str | None, usable: Callable[[Element], bool], *, legends: bool = False
) -> Element:
    elements = list(root.walk())
    labels_for = labels_by_target(elements)
    labelled = [(each, text) for each in elements if usable(each) and (text := each.label(labels_for))]
    if legends:
        labelled += [
            (each.parent, each.text)
            for each in elements
            if each.tag == "legend" and each.parent and usable(each.parent) and "aria-label" not in each.parent.attrs
        ]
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


def find_shown(root: Element, name: str, near: str | None, usable: Callable[[Element], object]) -> Element:
    """It need not be a control. It shows just this text, else has this label, else holds the text."""
    parts = [root] if near is None else parts_near(root, near)
    elements = [each for part in dict.fromkeys(parts) for each in part.walk() if usable(each)]
    labels_for, wanted = labels_by_target(elements), tidy(name)
    matches = (
        [each for each in elements if each.text == wanted]
        or [each for each in elements if each.label(labels_for) == wanted]
        or [each for each in elements if holds_words(each.text, wanted)]
    )
    outer = {above for each in matches if each.parent for above in each.parent.upwards()}
    matches = [each for each in dict.fromkeys(matches) if each not in outer]
    if not matches:
        raise StepFailed(_("Nothing that answers to this shows “%(name)s”, or has it as its label.", name=name))
    if len(matches) > 1:
        raise StepFailed(_("%(n)s things show “%(name)s”. It must be exactly one.", n=len(matches), name=name))
    return matches[0]


def parts_near(root: Element, near: str) -> list[Element]:
    """For each place that shows the text: the item, row, card or section around it, else the page."""
    holders = [each for each in root.walk() if holds_words(each.text, near)]
    if not holders:
        raise StepFailed(_("“%(near)s” is not on the page.", near=near))
    outer = {id(each.parent) for each in holders}
    innermost = [each for each in holders if id(each) not in outer]
    return [_part_around(each, tidy(near)) for each in innermost]


def _part_around(element: Element, near: str) -> Element:
    def is_item(each: Element) -> bool:
        # A keyed cell or tag that holds only the text is a piece of an item.
        return each.tag in _ITEM_TAGS or (each.keyed and (each.tag in _BLOCK_TAGS or each.text != near))

    around = list(element.upwards())
    part = next(each for each in around if is_item(each) or each.tag in _SECTION_TAGS)
    inside = [] if is_item(part) else around[: around.index(part)]
    return next((each for each in inside if each.text != near and _is_repeated(each)), part)


def _is_repeated(element: Element) -> bool:
    """Whether it is one of several blocks that are built alike, as cards and columns without a key are."""

    def build(each: Element) -> tuple[str, list[str], str]:
        first = next((child.tag for child in each.children if isinstance(child, Element)), "")
        return each.tag, each.attrs.get("class", "").split()[:1], first

    siblings = element.parent.children if element.parent else []
    alike = [each for each in siblings if isinstance(each, Element) and build(each) == build(element)]
    return element.tag in _BLOCK_TAGS and bool(build(element)[2]) and len(alike) > 1
