"""Keys, the pointer and dragging, as static/hive/frame/ reports them."""

import json

from apps.formats.app import Step
from apps.formats.files import Json
from apps.gate.controls import Controls
from apps.gate.dom import Element, StepFailed, find_shown
from apps.wording import _


def _acts(holder: Element | None, event: str, **more: Json) -> list[Json]:
    return [{"kind": "act", "action": holder.on[event], "fields": [], **more}] if holder else []


def _page_wide(controls: Controls, event: str) -> list[Json]:
    return _acts(next((each for each in controls.root.walk() if event in each.on), None), event)


def page_key(controls: Controls, event: str, key: str) -> list[Json]:
    """A field keeps its keys, as a radio button does its arrows. A tick box needs none."""
    is_typing = controls.focused and controls.focused.type != "checkbox"
    return [] if is_typing else _page_wide(controls, f"{event}:{key.lower() if len(key) == 1 else key}")


def press_key(controls: Controls, key: str) -> list[Json]:
    own = " " if key == "Space" else key
    target = controls.focused or next((each for each in controls.root.walk() if f"onKey:{own}" in each.on), None)
    if key == "Tab" and controls.focused:
        return controls.pass_through(controls.focused)
    taken = controls.strike(target, own) if target else []
    return taken or page_key(controls, "onPageKey", key) + page_key(controls, "onPageKeyUp", key)


def swipe(controls: Controls, direction: str) -> list[Json]:
    return _page_wide(controls, f"onSwipe:{direction}")


def point(controls: Controls, step: Step, verb: str) -> list[Json]:
    events = ("onPointerDown", "onPointerUp") if verb == "taps" else ("onPointerMove",)
    target = find_shown(controls.root, step[verb], step.get("near"), lambda each: any(map(each.handler, events)))
    fields = [
        {"name": name, "type": "number", "value": str(int(share[:-1]) / 100)}
        for name, share in zip("xy", step["at"].split(), strict=True)
    ]
    return [act for event in events for act in _acts(target.handler(event), event, fields=fields, typing=True)]


def _draggable(element: Element) -> Element | None:
    return next((each for each in element.upwards() if "data-drag" in each.attrs), None)


def drag(controls: Controls, step: Step) -> list[Json]:
    try:
        source = _draggable(find_shown(controls.root, step["drag"], step.get("near"), _draggable))
        target = find_shown(controls.root, step["onto"], None, lambda each: each.handler("onDrop"))
    except StepFailed as failure:
        raise StepFailed(_("%(cause)s What is dragged needs “drag”, and its target “onDrop”.", cause=failure)) from None
    assert source
    return _acts(target.handler("onDrop"), "onDrop", carried=json.loads(source.attrs["data-drag"]))
