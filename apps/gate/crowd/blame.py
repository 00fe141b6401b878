"""Tells the app's faults from refusals.

Types are how an app checks what people enter, so a value that does not fit one is a fair refusal if the person is told
something that they can put right. It is the app's fault if the app made the value.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apps.formats.app import App, Step, side_of
from apps.formats.files import Json
from apps.gate.crowd import faults
from apps.gate.crowd.faults import Fault
from apps.gate.dom import BUTTON_TYPES, TICKED_TYPES, Element
from apps.gate.page import Mishap
from apps.wording import _

# The wording is that of apps/sandbox/guest/honey.js, which the gate runs untranslated.
_MISFIT = re.compile(r"It does not fit (\w+): “(.*?)” (.*)", re.DOTALL)
_BOUNDS = re.compile(
    r"must be (\S+ or (more|less)|a whole number)|cannot be empty|needs at least|is too long|is empty or not"
    r"|can hold at most|holds the same"
)
_PLACEHOLDER = re.compile(r"\$\{\s*([\w.-]+)\??\s*\}")
_FROM_PEOPLE = ("input", "event", "page")
_CRASHES = ("crashed", "limit", "invalid")
_OFFERED_TYPES = (*TICKED_TYPES, *BUTTON_TYPES, "select", "hidden")


class _Misfit(NamedTuple):
    honey: str
    field: str
    """The outermost one."""
    complaint: str

    @property
    def is_bound(self) -> bool:
        """Whether the value is of the right kind, and only too long, too small or the like."""
        return bool(_BOUNDS.match(self.complaint))

    @property
    def is_missing(self) -> bool:
        return self.complaint.startswith("is missing")

    @property
    def is_surplus(self) -> bool:
        return self.complaint.startswith("is not expected")


def _misfit(detail: str) -> _Misfit | None:
    found = _MISFIT.match(detail)
    return _Misfit(found[1], found[2].partition(".")[0], found[3]) if found else None


def _handles(step: Step) -> bool:
    return "onFail" in step or "refuse" in step


def _templates_for(name: str, template: Json) -> Iterator[Json]:
    if isinstance(template, dict):
        yield from [template[name]] if name in template else []
        template = list(template.values())
    for part in template if isinstance(template, list) else ():
        yield from _templates_for(name, part)


def _entered_as(step: Step, name: str, entered: set[str]) -> str | None:
    """The name under which a person gave the value of a step's field, unless the app made it."""
    template = next(_templates_for(name, step.get("with")), None)
    if template is None:
        return name if name in entered else None
    for root, *keys in (path.split(".") for path in _PLACEHOLDER.findall(str(template))):
        # A Bee may hand on what was entered, but nobody can correct what was read from the store.
        handed_on = root == "steps" and len(keys) == 2 and keys[-1] in entered
        if keys and (root in _FROM_PEOPLE or handed_on):
            return str(keys[-1])
    return None


def _drafts(root: Element) -> list[str]:
    """The names of the fields that write to the page state, from where a button may send them."""
    events = ("onInput", "onChange", "onBlur")
    fields = [each for each in root.walk() if each.is_field and "name" in each.attrs]
    handlers = [(each, handler.on[event]) for each in fields for event in events if (handler := each.handler(event))]
    return [each.attrs["name"].lower() for each, action in handlers if "set" in action]


def _person_erred(misfit: _Misfit, act: Json, root: Element) -> bool:
    if misfit.is_surplus:
        return False
    action, name = act["action"], misfit.field
    fixed = dict(action["set"]) if "set" in action else action.get("payload")
    fixed = fixed if isinstance(fixed, dict) else {}
    sources = [each for each in act["fields"] if each["name"] == name and ("form" in act or name not in fixed)]
    if sources:
        chosen = [each for each in sources if each.get("checked", True) and each["value"]]
        return misfit.is_bound or not chosen or any(each["type"] not in _OFFERED_TYPES for each in chosen)
    if name not in fixed:
        return any(name.lower() in draft or draft in name.lower() for draft in _drafts(root))
    if fixed[name] is None or (fixed[name] == "" and not misfit.is_bound):
        return bool(_drafts(root))
    return misfit.is_bound and ("whole number" not in misfit.complaint or isinstance(fixed[name], float))


class Blame:
    """`entered` holds the names of the fields that people have sent so far."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._screen: str = app.config["screen"]
        self._page_type = app.config.get("page", {}).get("type")
        self._actions: dict[str, str] = app.plan["actions"]
        self._steps = {(name, step["id"]): step for name, dance in app.dances.items() for step in dance["steps"]}
        self._in_browser = [step for (name, _id), step in self._steps.items() if side_of(app.dances[name]) == "browser"]

    def on_server(self, trace: Json, entered: set[str]) -> Iterator[Fault]:
        # A child's failure is noted again on each step above it, so the deepest entry is where it began.
        failures: dict[str, list[Json]] = {}
        for entry in sorted(trace["steps"], key=lambda entry: -entry["depth"]):
            if entry.get("detail") and (entry["dance"], entry.get("step")) in self._steps:
                failures.setdefault(entry["detail"], []).append(entry)
        action = self._actions.get(trace["dance"])
        for detail, entries in failures.items():
            steps = [self._steps[entry["dance"], entry["step"]] for entry in entries]
            where = _("Step “%(step)s” of %(dance)s", step=entries[0]["step"], dance=entries[0]["dance"])
            where += f" ({steps[0]['alias']})" if "alias" in steps[0] else ""
            if not self._is_refusal(entries[0]["code"], detail, steps[0], any(map(_handles, steps)), entered):
                yield from _fault(entries[0]["code"], detail, where, action)
        if "detail" in trace and trace["detail"] not in failures:
            yield from _fault(trace["code"], trace["detail"], trace["dance"], action)

    def in_browser(self, mishap: Mishap, root: Element, entered: set[str]) -> Iterator[Fault]:
        """`root` is the page as the person saw it when they acted."""
        code, detail = mishap.code, mishap.detail
        misfit = _misfit(detail)
        acts = [act for act in mishap.acts if misfit and act["action"].get("send", self._page_type) == misfit.honey]
        if misfit and acts:
            if not any(_person_erred(misfit, act, root) for act in acts):
                yield faults.missent(self._screen, misfit.honey, misfit.field, detail)
            return
        # A tab keeps no trace, so any of its steps that mention the value may be the one that failed.
        named = misfit.field if misfit else detail.partition("}")[0]
        steps = [step for step in self._in_browser if named in str(step.get("with"))]
        steps = steps or [step for step in self._in_browser if misfit and self._is_result(misfit, step)] or [{}]
        if not any(self._is_refusal(code, detail, step, _handles(step), entered) for step in steps):
            yield from _fault(code, detail, _("A Dance in the browser"), None)

    def _is_refusal(self, code: str, detail: str, step: Step, handled: bool, entered: set[str]) -> bool:
        misfit = _misfit(detail)
        if not misfit:
            return code == "no_value" and handled
        if self._is_result(misfit, step):
            return False
        source = _entered_as(step, misfit.field, entered)
        if misfit.is_missing:
            # A field left blank is absent from the input, and so from an optional placeholder or a whole copy.
            return source in entered and any(each in str(step.get("with")) for each in (f"{source}?", "${input}"))
        return misfit.is_bound and (handled or source is not None)

    def _is_result(self, misfit: _Misfit, step: Step) -> bool:
        """Whether it is what the step's Bee gave, as opposed to what the Bee was given."""
        contract = self._app.contracts.get(step.get("alias", ""), {})
        return misfit.honey == contract.get("output") and (misfit.honey != contract["input"] or "with" not in step)


def _fault(code: str, detail: str, where: str, action: str | None) -> Iterator[Fault]:
    if misfit := _misfit(detail):
        yield faults.ill_typed(where, action, misfit.honey, detail)
    elif code == "no_value":
        yield faults.missing_value(where, action, detail)
    elif code in _CRASHES:
        yield faults.crash(where, action, detail)
