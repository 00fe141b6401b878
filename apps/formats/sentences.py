"""The plain sentences that an owner reads. Each is made from the structure that runs, never from a model's summary."""

import json
import re
from datetime import UTC, datetime

from apps.formats.app import QUEEN, App, Step
from apps.formats.capabilities import CAPABILITIES
from apps.formats.checks import linked_fields
from apps.formats.examples import VARIABLE, people_in, role_in, start_time, verb_of
from apps.formats.files import Json
from apps.wording import _


def spoken(name: str) -> str:
    """`dueDate` as “due date”."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]+", " ", name).lower()


def full_stop() -> str:
    return _(".")


def _role(role: str) -> str:
    return {
        "visitor": _("anyone who can open the app"),
        "signedIn": _("anyone who is signed in"),
        "member": _("members of this project"),
        "owner": _("you, the owner"),
    }[role]


def _rule(rule: Json, adding: bool) -> str:
    if isinstance(rule, str):
        return _role(rule)
    if "via" not in rule and adding:
        return _("anyone, but only with themselves as its “%(field)s”", field=spoken(rule["own"]))
    if "via" not in rule:
        return _("the person recorded as its “%(field)s”", field=spoken(rule["own"]))
    here, there = (spoken(name) for name in linked_fields(rule))
    names = {"own": spoken(rule["own"]), "via": spoken(rule["via"]), "here": here, "there": there}
    if here == there:
        return _("people listed in “%(via)s” (as “%(own)s”) for the same “%(here)s”", **names)
    return _("people listed in “%(via)s” (as “%(own)s”) where its “%(there)s” is this one's “%(here)s”", **names)


def who_may(rules: list[Json], *, adding: bool = False) -> str:
    text = _(", or ").join(_rule(rule, adding) for rule in rules) or _("nobody")
    return f"{text[0].upper()}{text[1:]}{full_stop()}"


def time_units() -> list[tuple[int, str, str]]:
    """Each one's milliseconds, and its words for one and for more."""
    return [
        (86_400_000, _("1 day"), _("%(count)s days")),
        (3_600_000, _("1 hour"), _("%(count)s hours")),
        (60_000, _("1 minute"), _("%(count)s minutes")),
        (1000, _("1 second"), _("%(count)s seconds")),
    ]


def duration(ms: int) -> str:
    *longer, seconds = time_units()
    size, one, many = next((unit for unit in longer if ms and ms % unit[0] == 0), seconds)
    return one if ms == size else many % {"count": f"{ms / size:.13g}"}


def step_templates() -> dict[str, str]:
    return {
        "fill": _("%(who)s types “%(with)s” into “%(fill)s”"),
        "press": _("%(who)s presses “%(press)s”"),
        "choose": _("%(who)s chooses “%(choose)s” in “%(in)s”"),
        "doubleClick": _("%(who)s double-clicks “%(doubleClick)s”"),
        "key": _("%(who)s presses the “%(key)s” key"),
        "blur": _("%(who)s moves out of “%(blur)s”"),
        "isTicked": _("%(who)s finds “%(isTicked)s” ticked"),
        "isNotTicked": _("%(who)s finds “%(isNotTicked)s” not ticked"),
        "isEmpty": _("%(who)s finds “%(isEmpty)s” empty"),
        "hasFocus": _("%(who)s finds the cursor in “%(hasFocus)s”"),
        "visits": _("%(who)s opens the app at the address “%(visits)s”"),
        "goesBack": _("%(who)s goes back in the browser"),
        "sees": _("%(who)s sees “%(sees)s”"),
        "doesNotSee": _("%(who)s does not see “%(doesNotSee)s”"),
        "neverReceives": _("“%(neverReceives)s” has never reached %(who)s's browser"),
        "remembers": _("%(who)s notes what “%(remembers)s” shows, as ‹%(as)s›"),
        "isNotified": _("%(who)s has been notified: “%(isNotified)s”"),
        "isNotNotified": _("%(who)s has not been notified: “%(isNotNotified)s”"),
        "lags": _("%(who)s's page falls behind"),
        "reloads": _("%(who)s opens the page again"),
        "leaves": _("%(who)s closes the page"),
        **{verb: template for each in CAPABILITIES.values() for verb, template in each.step_templates().items()},
    }


def step_endings() -> dict[str, tuple[str, str]]:
    """For each field that any step may have: its template, and the place in it for the field's value."""
    return {
        "containing": (_("%(sentence)s, with “%(containing)s” in it"), "containing"),
        "near": (_("%(sentence)s next to “%(near)s”"), "near"),
        "path": (_("%(sentence)s, at “%(path)s”"), "path"),
        "on": (_("%(sentence)s, on a copy of %(other)s's page"), "other"),
    }


def waiting() -> str:
    return _("Time passes: %(duration)s.")


def step_sentence(step: Step) -> str:
    verb = verb_of(step)
    if verb == "wait":
        return waiting() % {"duration": duration(int(step["wait"]))}
    texts = {key: value if isinstance(value, str) else plain_value(value) for key, value in step.items()}
    said = {key: VARIABLE.sub(r"‹\1›", text) for key, text in texts.items()}
    sentence = step_templates()[verb] % said
    for key, (template, place) in step_endings().items():
        sentence = template % {"sentence": sentence, place: said[key]} if key in step else sentence
    return sentence + full_stop()


def standings() -> dict[str, str]:
    return {
        "signedIn": _("%(who)s is signed in."),
        "member": _("%(who)s is a member of the project."),
        "owner": _("%(who)s is the owner."),
    }


def starting_time() -> str:
    return _("It is %(time)s (UTC).")


def setting(example: Json) -> list[str]:
    """What holds before an example's first step."""
    roles = {who: role_in(example, who) for who in people_in(example) if who != "Owner"}
    sentences = [standings()[role] % {"who": who} for who, role in roles.items() if role != "visitor"]
    if "now" in example:
        moment = datetime.fromtimestamp(start_time(example) / 1000, UTC)
        sentences.append(starting_time() % {"time": f"{moment:%Y-%m-%d %H:%M}"})
    return sentences


def permissions(app: App) -> list[str]:
    said = [sentence for each in app.capabilities for sentence in each.sentences(app)]
    if QUEEN in app.plan.get("permissions", []):
        said.append(_("The app may list, start and stop its own ongoing actions, whoever began them."))
    return said


def exceptions(app: App) -> list[str]:
    """Every step and feed that skips the access rules."""
    verbs = {
        "store.add": _("add to “%(name)s”"),
        "store.put": _("add to or overwrite “%(name)s”"),
        "store.update": _("change “%(name)s”"),
        "store.remove": _("remove from “%(name)s”"),
    }
    sentences = permissions(app) + [said for each in app.capabilities for said in each.exceptions(app)]
    for name, dance in app.dances.items():
        action = app.plan["actions"][name]
        if dance.get("log") == "detail":
            sentences.append(_("For a week, you can read all that passes through “%(action)s”.", action=action))
        if "schedule" in dance:
            sentences.append(_("“%(action)s” runs on a schedule, and may read and change anything.", action=action))
        for step in (step for step in dance["steps"] if "as" in step):
            if step.get("alias") in app.dances:
                power = _("do “%(name)s”", name=app.plan["actions"][step["alias"]])
            elif step.get("alias") == QUEEN:
                power = _("start any of its actions")
            elif step.get("alias", "").startswith("store."):
                power = verbs.get(step["alias"], _("read “%(name)s”")) % {"name": spoken(step["with"]["collection"])}
            else:
                continue
            template = _("During “%(action)s”, the app may %(power)s whoever asks. Its reason: %(reason)s")
            sentences.append(template % {"action": action, "power": power, "reason": step["description"]})
    for feed in (feed for feed in app.config.get("feeds", {}).values() if "as" in feed):
        if "totals" in feed:
            shown = _("totals by “%(field)s”", field=spoken(feed["totals"]["by"]))
        elif "fields" in feed:
            shown = _(", ").join(f"“{spoken(name)}”" for name in ["id", *feed["fields"]])
        else:
            shown = _("everything")
        template = (
            _("Anyone who opens the app can receive %(shown)s from “%(name)s”, where %(where)s.")
            if feed.get("where")
            else _("Anyone who opens the app can receive %(shown)s from “%(name)s”.")
        )
        sentences.append(
            template % {"shown": shown, "name": feed["collection"], "where": plain_value(feed.get("where"))}
        )
    return sentences


def plain_value(value: Json) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{spoken(key)}: {plain_value(item)}" for key, item in value.items()) or _("nothing")
    if isinstance(value, list):
        return f"({'; '.join(plain_value(item) for item in value)})"
    return f"“{value}”" if isinstance(value, str) else json.dumps(value)


def briefly(value: Json) -> str:
    text = plain_value(value)
    return text if len(text) <= 200 else f"{text[:200]}…"


def given_in(test: Json) -> str:
    """What a test gives its Bee."""
    given = _(", and then ").join(map(briefly, [test["input"], *(each["payload"] for each in test.get("then", []))]))
    return _("%(given)s, when the clock reads %(now)s", given=given, now=test["now"]) if "now" in test else given


def case_sentence(contract: Json, test: Json) -> str:
    """A library's call is read before its Bee has a contract, and then a refusal has only its code."""
    given = given_in(test)
    if "error" in test:
        why = contract.get("errors", {}).get(test["error"]) or spoken(test["error"]) + full_stop()
        return _("Given %(given)s, it refuses: %(why)s", given=given, why=why)
    if test.get("like") == {}:
        return _("Given %(given)s, it does not refuse.", given=given)
    return _(
        "Given %(given)s, it gives %(result)s.", given=given, result=plain_value(test.get("output", test.get("like")))
    )
