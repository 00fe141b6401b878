"""What a browser does when a person uses a control. static/hive/frame/ is the real thing that this follows."""

import copy

from apps.formats.files import Json
from apps.gate.dom import BUTTON_TYPES, FIELD_TAGS, Element, StepFailed, find, tidy
from apps.wording import _

_DATE_LENGTHS = {"date": 10, "month": 7}


def _option_value(option: Element) -> str:
    return str(option.attrs.get("value", option.text))


def _drawn_value(field: Element) -> Json:
    """What the screen says that the field holds."""
    if field.tag == "details":
        return bool(field.attrs.get("open"))
    if field.is_tick_box:
        return bool(field.attrs.get("checked"))
    if field.type == "file":
        return []
    if field.tag == "textarea":
        return field.attrs.get("value", "".join(each for each in field.children if isinstance(each, str)))
    if field.tag != "select":
        return field.attrs.get("value", "")
    options = field.options
    chosen = [each for each in options if each.attrs.get("selected") or _option_value(each) == field.attrs.get("value")]
    if field.attrs.get("multiple"):
        return [_option_value(each) for each in chosen]
    chosen = chosen[-1:] or [each for each in options if not each.disabled][:1]
    return _option_value(chosen[0]) if chosen else ""


def _stated_value(field: Element) -> Json:
    """The drawn value, unless it is only a list's first option: a change in that is no reason to drop a choice."""
    return None if field.tag == "select" and not any(map(_states_choice, field.walk())) else _drawn_value(field)


def _can_hold(field: Element, value: Json) -> bool:
    chosen = value if isinstance(value, list) else [value]
    return field.tag != "select" or set(chosen) <= set(map(_option_value, field.options))


def _offers_choices(element: Element) -> bool:
    return element.tag == "select" or any(each.is_tick_box for each in element.walk() if each is not element)


def _is_driven(field: Element) -> bool:
    """Whether the screen, and not the person, has the last word on what a tick box or list shows."""
    stated = "checked" in field.attrs or (field.tag == "select" and any(map(_states_choice, field.walk())))
    return stated and bool(field.on.keys() & {"onChange", "onInput", "onClick"})


def _states_choice(element: Element) -> bool:
    return "selected" in element.attrs or (element.tag == "select" and "value" in element.attrs)


class Controls:
    """A view, with what has been typed and ticked in it. Using a control gives the events for the tab."""

    def __init__(self) -> None:
        self._entered: dict[str, Json] = {}
        self._drawn: dict[str, Json] = {}
        self._view: list[Json] = []
        self._focus: str | None = None
        self.saved: tuple[str, ...] = ()
        """The files whose links have been pressed."""
        self._build()

    def _build(self) -> None:
        self.root = Element({"tag": "body", "attrs": {}, "children": self._view}, None, self._value)
        self._stateful = [each for each in self.root.walk(hidden_too=True) if each.id and each.tag != "form"]

    def copy(self) -> "Controls":
        twin = copy.copy(self)
        twin._entered = dict(self._entered)
        return twin

    def _value(self, field: Element) -> Json:
        return self._entered.get(field.id, _drawn_value(field))

    @property
    def focused(self) -> Element | None:
        """The field that has the cursor."""
        return next((each for each in self.root.walk() if each.is_field and each.id == self._focus), None)

    def _wanting_focus(self) -> list[str]:
        return [each.id for each in self._stateful if each.attrs.get("autofocus")]

    def draw(self, view: list[Json]) -> None:
        wanted = self._wanting_focus()
        # Whether a `details` is folded depends on more than the view.
        if view != self._view or any(each.tag == "details" for each in self._stateful):
            self._view = view
            self._build()
        before, self._drawn = self._drawn, {each.id: _stated_value(each) for each in self._stateful}
        if fresh := {*self._wanting_focus()}.difference(wanted):
            self._focus = next((each.id for each in self.root.walk() if each.id in fresh), self._focus)
        if self._focus not in self._drawn:
            self._focus = None
        self._entered = {
            each.id: self._entered[each.id]
            for each in self._stateful
            if each.id in self._entered
            and before.get(each.id) == self._drawn[each.id]
            and _can_hold(each, self._entered[each.id])
            and not _is_driven(each)
        }

    def clear(self, form: str) -> None:
        for each in self._stateful:
            if (around := each.closest("form")) and around.id == form:
                self._entered.pop(each.id, None)

    def read(self, label: str, near: str | None) -> str:
        element = find(self.root, label, near, lambda _each: True)
        return str(self._value(element)) if element.is_field else element.text

    def is_ticked(self, label: str, near: str | None) -> bool:
        return bool(self._value(find(self.root, label, near, lambda each: each.is_tick_box)))

    def has_focus(self, label: str, near: str | None) -> bool:
        return find(self.root, label, near, lambda each: each.is_field) is self.focused

    def fill(self, label: str, text: str, near: str | None) -> list[Json]:
        field = find(self.root, label, near, lambda each: each.is_text_field)
        if field.disabled or field.attrs.get("readonly"):
            raise StepFailed(_("“%(label)s” cannot be typed into.", label=label))
        return self.type_into(field, text)

    def type_into(self, field: Element, text: str) -> list[Json]:
        if field.type == "time":
            text = text.rpartition("T")[2]
        elif field.type == "datetime-local" and len(text) == _DATE_LENGTHS["date"]:
            text += "T00:00"
        return self._move_to(field) + self._change(field, text[: _DATE_LENGTHS.get(field.type)])

    def choose(self, choice: str, label: str, near: str | None) -> list[Json]:
        field = self._list(label, near)
        if field.tag != "select":
            box = find(field, choice, None, lambda each: each.is_tick_box)
            return [] if self._value(box) else self.click(box)
        options = [each for each in field.options if not each.disabled]
        option = next((each for each in options if each.text == tidy(choice)), None)
        if option is None:
            known = ", ".join(f"“{each.text}”" for each in options[:30])
            raise StepFailed(_("“%(label)s” offers no “%(x)s”, only: %(all)s.", label=label, x=choice, all=known))
        return self.pick(field, option)

    def pick(self, field: Element, option: Element) -> list[Json]:
        value: Json = _option_value(option)
        if field.attrs.get("multiple"):
            value = list(dict.fromkeys([*self._value(field), value]))
        return [] if field.disabled else self._move_to(field) + self._change(field, value)

    def attach(self, field: Element, choice: Json) -> list[Json]:
        """Choose a file. The fake of uploads makes a FileHoney of the choice when the field is sent."""
        earlier = self._value(field) if field.attrs.get("multiple") else []
        return [] if field.disabled else self._move_to(field) + self._change(field, [*earlier, choice])

    def _list(self, label: str, near: str | None) -> Element:
        """A select, or else a labelled group of radio buttons or tick boxes."""
        try:
            return find(self.root, label, near, lambda each: each.tag == "select")
        except StepFailed:
            return find(self.root, label, near, _offers_choices, legends=True)

    def press(self, label: str, near: str | None) -> list[Json]:
        def pressable(each: Element) -> bool:
            return each.is_button or each.is_tick_box or bool(each.handler("onClick"))

        return self.click(find(self.root, label, near, pressable))

    def click(self, target: Element) -> list[Json]:
        if target.disabled:
            return []
        if target.type == "file":
            return self.attach(target, {})
        if target.tag == "a" and "data-file" in target.attrs and "onClick" not in target.on:
            self.saved += (target.attrs["data-file"],)
            return self._move_to(target)
        events = self._move_to(target)
        if target.is_tick_box and not (target.type == "radio" and self._value(target)):
            for other in self._group(target) if target.type == "radio" else []:
                self._entered[other.id] = False
            events += self._change(target, target.type == "radio" or not self._value(target))
        if target.tag == "summary" and target.parent and target.parent.tag == "details":
            self._entered[target.parent.id] = not self._value(target.parent)
            self._build()
        form = target.closest("form")
        if form and target.type in BUTTON_TYPES and "onClick" not in target.on:
            if target.type == "submit" and "onSubmit" in form.on:
                return events + self._submit(form, [target])
            if target.type == "reset":
                self.clear(form.id)
        return events + self._fire(target, "onClick")

    def double_click(self, target: Element) -> list[Json]:
        return self.click(target) + self.click(target) + self._fire(target, "onDblClick")

    def strike(self, target: Element, key: str) -> list[Json]:
        """Press a key in `target`. Enter in a one-line field sends its form, if nothing takes the key."""
        events, form = self._move_to(target), target.closest("form")
        if taken := self._fire(target, f"onKey:{key}"):
            return events + taken
        if key != "Enter" or target.tag != "input" or not form or "onSubmit" not in form.on:
            return events
        inside = list(form.walk(hidden_too=True))
        if button := next((each for each in inside if each.type == "submit"), None):
            return events + self.click(button)
        lines = [each for each in inside if each.tag == "input" and each.is_text_field and each.type != "hidden"]
        return events + (self._submit(form, []) if len(lines) == 1 else [])

    def pass_through(self, target: Element) -> list[Json]:
        """Move the focus to `target`, and then off it."""
        events = self._move_to(target)
        self._focus = None
        return events + self._fire(target, "onBlur")

    def _submit(self, form: Element, buttons: list[Element]) -> list[Json]:
        fields = self._form_fields(form) + self._fields(buttons)
        return [{"kind": "act", "action": form.on["onSubmit"], "fields": fields, "form": form.id}]

    def _group(self, field: Element) -> list[Element]:
        if not field.is_tick_box or "name" not in field.attrs:
            return [field]
        form = field.closest("form")
        return [
            each
            for each in self._stateful
            if each.attrs.get("name") == field.attrs["name"] and each.closest("form") is form
        ]

    def _fields(self, elements: list[Element]) -> list[Json]:
        fields = []
        for each in elements:
            if "name" in each.attrs and not each.disabled:
                field = {"name": each.attrs["name"], "type": each.type}
                ticked = {"value": each.attrs.get("value", "on"), "checked": self._value(each)}
                fields.append(field | (ticked if each.is_tick_box else {"value": self._value(each)}))
        return fields

    def _form_fields(self, form: Element) -> list[Json]:
        return self._fields([each for each in form.walk(hidden_too=True) if each.is_field])

    def _fire(self, target: Element, event: str) -> list[Json]:
        handler = target.handler(event)
        if handler is None:
            return []
        if handler.tag == "form":
            return [{"kind": "act", "action": handler.on[event], "fields": self._form_fields(handler), "group": []}]
        fields = self._fields([target]) if target.tag in (*FIELD_TAGS, "button") else []
        group = self._fields(self._group(target)) if target.type == "checkbox" else []
        return [{"kind": "act", "action": handler.on[event], "fields": fields, "group": group}]

    def _change(self, field: Element, value: Json) -> list[Json]:
        self._entered[field.id] = value
        typed = [event | {"typing": True} for event in self._fire(field, "onInput")]
        return typed + self._fire(field, "onChange")

    def _move_to(self, target: Element) -> list[Json]:
        left = next((each for each in self._stateful if each.id == self._focus != target.id), None)
        self._focus = target.id
        return self._fire(left, "onBlur") if left and left in self.root.walk() else []
