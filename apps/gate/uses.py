"""The steps of an example in which a person does something on the page, and the events that each gives the tab."""

from collections.abc import Callable

from apps.formats.app import Step
from apps.formats.files import Json
from apps.gate import gestures
from apps.gate.controls import Controls
from apps.gate.dom import find, find_shown


def _double_click(controls: Controls, step: Step) -> list[Json]:
    target = find_shown(controls.root, step["doubleClick"], step.get("near"), lambda each: each.handler("onDblClick"))
    return controls.double_click(target)


def _upload(controls: Controls, step: Step) -> list[Json]:
    field = find(controls.root, step["in"], step.get("near"), lambda each: each.type == "file")
    return controls.attach(field, {"name": step["upload"], "who": step.get("who", "")})


def _blur(controls: Controls, step: Step) -> list[Json]:
    return controls.pass_through(find(controls.root, step["blur"], step.get("near"), lambda each: each.is_field))


USES: dict[str, Callable[[Controls, Step], list[Json]]] = {
    "fill": lambda controls, step: controls.fill(step["fill"], step["with"], step.get("near")),
    "choose": lambda controls, step: controls.choose(step["choose"], step["in"], step.get("near")),
    "press": lambda controls, step: controls.press(step["press"], step.get("near")),
    "upload": _upload,
    "doubleClick": _double_click,
    "blur": _blur,
    "key": lambda controls, step: gestures.press_key(controls, step["key"]),
    "holdsKey": lambda controls, step: gestures.page_key(controls, "onPageKey", step["holdsKey"]),
    "releasesKey": lambda controls, step: gestures.page_key(controls, "onPageKeyUp", step["releasesKey"]),
    "swipes": lambda controls, step: gestures.swipe(controls, step["swipes"]),
    "taps": lambda controls, step: gestures.point(controls, step, "taps"),
    "points": lambda controls, step: gestures.point(controls, step, "points"),
    "drag": gestures.drag,
    "rolls": lambda _controls, step: [
        {"kind": "rolls", "numbers": [float(each.strip(",")) for each in step["rolls"].split()]}
    ],
}
