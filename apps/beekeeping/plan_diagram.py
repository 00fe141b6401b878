"""The plan as a picture: arrows from each kind of person to the things that are kept, and from each action too."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext as _

from apps.formats.app import App
from apps.formats.checks import linked_fields
from apps.formats.files import Json
from apps.formats.sentences import spoken
from apps.formats.shapes import ROLES
from apps.formats.text import legible
from apps.runtime.access import has_role, rules_for

_ACTS = ("read", "add", "change")
_ACTS_OF_STEP = {
    "store.get": ["read"],
    "store.find": ["read"],
    "store.add": ["add"],
    "store.put": ["add", "change"],
    "store.update": ["change"],
    "store.remove": ["remove"],
}


def _person(rule: Json) -> Json:
    if isinstance(rule, str):
        names = {"visitor": _("Anyone"), "signedIn": _("Anyone signed in"), "member": _("Members"), "owner": _("You")}
        return {"kind": rule, "name": names[rule]}
    fields = {"own": spoken(rule["own"])}
    if "via" not in rule:
        return {"kind": "own", "name": _("The person"), "limit": _("recorded as its “%(own)s”") % fields}
    fields["here"], fields["there"] = map(spoken, linked_fields(rule))
    same = fields["here"] == fields["there"]
    limit = _("as “%(own)s”, for the same “%(here)s”") if same else _("as “%(own)s”, for this “%(there)s”")
    return {"kind": "via", "name": _("People in “%(via)s”") % {"via": spoken(rule["via"])}, "limit": limit % fields}


def _covers(rules: list[Json], rule: Json) -> bool:
    """Roles include those before them, and a person whom a record names is at least a visitor."""
    person = {"role": rule if isinstance(rule, str) else "visitor"}
    return rule in rules or any(isinstance(each, str) and has_role(person, each) for each in rules)


def _arrows(access: Json) -> list[Json]:
    named = [rule for act in _ACTS for rule in rules_for(access, act)]
    distinct = {repr(sorted(rule.items())): rule for rule in named if isinstance(rule, dict)}
    rules = [*(role for role in ROLES if role in named), *distinct.values()]
    words = {"read": _("see"), "add": _("add"), "change": _("change")}
    return [
        _person(rule) | {"acts": [(act, words[act]) for act in _ACTS if _covers(rules_for(access, act), rule)]}
        for rule in rules
    ]


def _touches(app: App, name: str) -> Iterator[tuple[str, str, bool]]:
    """(collection, act, whether it skips the rules) for each store step of a Dance, and of the Dances that it calls."""
    calls = [(name, "schedule" in app.dances[name])]
    for dance, as_app in calls:
        for step in app.dances[dance]["steps"]:
            alias, given, skips = step.get("alias", ""), step.get("with"), as_app or "as" in step
            if alias in app.dances and (alias, skips) not in calls:
                calls.append((alias, skips))
            elif alias in _ACTS_OF_STEP and isinstance(given, dict):
                yield from ((str(given.get("collection")), act, skips) for act in _ACTS_OF_STEP[alias])


def _actions(app: App) -> dict[str, list[Json]]:
    """By collection. While a change is being planned, the design may still have Dances that the plan has dropped."""
    words = {"read": _("reads"), "add": _("adds"), "change": _("changes"), "remove": _("removes")}
    found: dict[str, list[Json]] = defaultdict(list)
    for name, sentence in app.plan["actions"].items():
        touches = set(_touches(app, name)) if name in app.dances else set()
        for collection in {each[0] for each in touches}:
            done = {(act, skips) for touched, act, skips in touches if touched == collection}
            acts = [(act, word) for act, word in words.items() if done & {(act, True), (act, False)}]
            found[collection].append({"name": sentence, "acts": acts, "skips": any(skips for _act, skips in done)})
    return found


def plan_diagram(app: App) -> Json:
    """The `diagram` of beekeeping/_plan_diagram.html. The app needs a plan, and may have a design."""
    closed = {
        "read": _("Nobody can see these."),
        "add": _("Nobody can add any."),
        "change": _("Nobody can change them."),
    }
    actions = _actions(app)
    things = [
        {
            "name": spoken(name),
            "description": access["description"],
            "people": _arrows(access),
            "closed": [closed[act] for act in _ACTS if not rules_for(access, act)],
            "actions": actions[name],
        }
        for name, access in app.plan["data"].items()
    ]
    return legible({"things": things, "has_actions": any(thing["actions"] for thing in things)})
