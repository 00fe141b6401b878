"""What a person can do on a page as it is drawn, and which of its controls have no label."""

from collections import Counter
from typing import NamedTuple

from apps.formats.files import Json
from apps.gate.dom import Element, labels_by_target
from apps.wording import _

_LONGEST_NAME = 60


class Control(NamedTuple):
    """One way to use one element. Its verb, key, label and `nth` find it again when a walk is repeated."""

    verb: str
    key: str
    label: str
    nth: int
    element: Element
    purpose: str
    """The same for controls that do the same thing to different records."""


def _effect(action: Json) -> str:
    return str(action.get("send") or [name for name, _value in action["set"]])


def purpose_of(element: Element) -> str:
    form = element.closest("form")
    events = (form.on if form else {}) | element.on
    effects = [f"{event}={_effect(action)}" for event, action in events.items()]
    return " ".join([element.tag, element.type, element.attrs.get("name", ""), *effects])


def _is_control(element: Element) -> bool:
    is_anchor = element.tag == "a" and "href" not in element.attrs
    return element.is_field or "onClick" in element.on or (element.is_button and not is_anchor)


def _uses(element: Element) -> list[tuple[str, str]]:
    uses = []
    if element.is_text_field:
        uses += [] if element.attrs.get("readonly") else [("fill", "")]
        form = element.closest("form")
        uses += [("key", "Enter")] if element.tag == "input" and form and "onSubmit" in form.on else []
    elif element.tag == "select":
        uses += [("choose", "")] if any(not each.disabled for each in element.options) else []
    elif _is_control(element) and (element.on or "href" not in element.attrs):
        uses.append(("press", ""))
    if "onDblClick" in element.on:
        uses.append(("doubleClick", ""))
    if _is_control(element) and element.handler("onBlur"):
        uses.append(("blur", ""))
    uses += [("key", event.partition(":")[2]) for event in element.on if event.startswith(("onKey:", "onPageKey:"))]
    return list(dict.fromkeys(uses))


class Survey:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.controls: list[Control] = []
        self.notes: list[str] = []
        """The labels of texts that a person could note down, such as a code to join with."""
        shown = list(root.walk())
        targets = labels_by_target(shown)
        self._labels = {each: each.label(targets) for each in shown if each.on or each.attrs or _is_control(each)}
        seen: Counter[tuple[str, str, str]] = Counter()
        for element, label in self._labels.items():
            uses = _uses(element)
            if label and not uses and not element.is_button and len(element.text) <= _LONGEST_NAME:
                self.notes.append(label)
            if not uses or element.disabled:
                continue
            purpose = purpose_of(element)
            for verb, key in uses:
                # What takes keys is often the whole page, whose text changes with every step.
                name = label or element.attrs.get("name") or (_("the page") if key else element.text[:_LONGEST_NAME])
                self.controls.append(Control(verb, key, name, seen[verb, key, name], element, f"{verb}{key} {purpose}"))
                seen[verb, key, name] += 1

    def unlabelled(self) -> list[Element]:
        return [each for each, label in self._labels.items() if not label and self._needs_label(each)]

    def _needs_label(self, element: Element) -> bool:
        if element.is_field or element.is_button:
            return _is_control(element)
        if "onClick" not in element.on:
            return "onDblClick" in element.on and not element.text
        # A clickable row or backdrop is only a larger target, if pressing something labelled does the same.
        handlers = (each.handler("onClick") for each, label in self._labels.items() if label and _is_control(each))
        return not any(handler and handler.on["onClick"] == element.on["onClick"] for handler in handlers)
