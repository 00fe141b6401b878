"""The steps that an example may take, and the checks that need no app to run."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime

from apps.formats.app import Step
from apps.formats.capabilities import CAPABILITIES, PERMISSION_FOR, gathered
from apps.formats.capabilities.base import Verb
from apps.formats.files import Json
from apps.formats.text import texts_in
from apps.wording import _

DEFAULT_NOW = "2030-01-07T08:00Z"
# Anything else in braces is plain text, so that an example can show that typed text is never run.
VARIABLE = re.compile(r"\$\{([\w-]+|[^{}]+\.id)\}")
_MOST_WAITED = 10**13
_NAMED_KEYS = "Enter Escape Space Tab Backspace Delete ArrowUp ArrowDown ArrowLeft ArrowRight Home End PageUp PageDown"

_PLACE = ("near", "on")
VERBS: dict[str, Verb] = {
    "fill": Verb(("who", "with"), _PLACE),
    "press": Verb(may=_PLACE),
    "choose": Verb(("who", "in"), _PLACE),
    **dict.fromkeys(("doubleClick", "blur"), Verb(may=_PLACE)),
    "key": Verb(may=("on",)),
    **dict.fromkeys(("sees", "doesNotSee"), Verb(may=_PLACE, is_check=True)),
    **dict.fromkeys(("isTicked", "isNotTicked", "isEmpty", "hasFocus"), Verb(may=_PLACE, is_check=True)),
    "remembers": Verb(("who", "as"), _PLACE),
    **dict.fromkeys(("neverReceives", "isNotified", "isNotNotified"), Verb(is_check=True)),
    **dict.fromkeys(("lags", "reloads", "leaves", "goesBack", "visits"), Verb()),
    "wait": Verb((), ("who",)),
    **gathered("verbs"),
}
_CHECKS = {name for name, verb in VERBS.items() if verb.is_check}


def verb_of(step: Step) -> str:
    return next(verb for verb in VERBS if verb in step)


def people_in(example: Json) -> list[str]:
    named = [step[key] for step in example["steps"] for key in ("who", "on") if key in step]
    mentioned = [name[:-3] for step in example["steps"] for name in _variables(step) if name.endswith(".id")]
    return list(dict.fromkeys([*named, *example.get("people", {}), *mentioned]))


def _variables(step: Step) -> list[str]:
    return [name for text in texts_in(step) for name in VARIABLE.findall(text)]


def filled(value: Json, known: Mapping[str, str]) -> Json:
    """With what has been remembered in place of each variable."""
    if isinstance(value, dict):
        return {key: filled(item, known) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, known) for item in value]
    return VARIABLE.sub(lambda found: known[found[1]], value) if isinstance(value, str) else value


def checks_something(example: Json) -> bool:
    return any(step.keys() & _CHECKS for step in example["steps"])


def role_in(example: Json, person: str) -> str:
    return str(example.get("people", {}).get(person, "owner" if person == "Owner" else "visitor"))


def start_time(example: Json) -> int:
    moment = datetime.fromisoformat(example.get("now", DEFAULT_NOW))
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def example_faults(example: Json, permissions: Collection[str] = CAPABILITIES) -> Iterator[str]:
    try:
        if not 0 <= start_time(example) < 7 * 10**12:
            yield _("“now” must be between the years 1970 and 2190.")
    except (ValueError, OverflowError):
        yield _("“now” cannot be read. Write it like %(sample)s.", sample=DEFAULT_NOW)
    if sum(step.get("wait", 0) for step in example["steps"]) > _MOST_WAITED:
        yield _("Its waits add up to more than 300 years. Shorten them.")
    known = {f"{person}.id" for person in people_in(example)}
    for number, step in enumerate(example["steps"], 1):
        for cause in _step_faults(step, known, permissions):
            yield _("Step %(number)s %(cause)s", number=number, cause=cause)
        if "as" in step:
            known.add(step["as"])


def _step_faults(step: Step, known: set[str], permissions: Collection[str]) -> Iterator[str]:
    verbs = [verb for verb in VERBS if verb in step]
    if len(verbs) != 1:
        offered = [verb for verb in VERBS if verb not in PERMISSION_FOR or PERMISSION_FOR[verb] in permissions]
        yield _("must do exactly one of: %(verbs)s. Split it, or add one.", verbs=", ".join(offered))
        return
    if (permission := PERMISSION_FOR.get(verbs[0])) and permission not in permissions:
        yield _("needs the permission “%(name)s”. Add that to the plan's “permissions”.", name=permission)
    needed, allowed = set(VERBS[verbs[0]].needs), set(VERBS[verbs[0]].may)
    for name in sorted(needed - step.keys()):
        yield _("needs “%(field)s”. Add it.", field=name)
    for name in sorted(step.keys() - needed - allowed - set(verbs)):
        yield _("cannot have “%(field)s” beside “%(verb)s”. Remove it.", field=name, verb=verbs[0])
    for key in (step[name] for name in ("key", "holdsKey", "releasesKey") if name in step):
        if len(key) > 1 and key not in _NAMED_KEYS.split():
            yield _("names no key. Write one character, or one of: %(keys)s.", keys=_NAMED_KEYS.replace(" ", ", "))
    for name in _variables(step):
        if name not in known:
            yield _("uses ${%(name)s}, which no earlier step remembers. Add one that does.", name=name)
