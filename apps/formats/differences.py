"""How a plan and its examples differ from earlier ones, in the sentences that an owner approves."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from apps.formats import sentences
from apps.formats.app import App
from apps.formats.scripts import script_of
from apps.wording import _

Mark = Literal["added", "removed", "kept"]


class Line(NamedTuple):
    mark: Mark
    text: str


@dataclass(frozen=True)
class Difference:
    heading: str
    lines: list[Line] = field(default_factory=list)


def marked(before: list[str], after: list[str]) -> list[Line]:
    lines = []
    for what, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        lines += [Line("kept" if what == "equal" else "removed", text) for text in before[start:end]]
        lines += [Line("added", text) for text in after[first:last] if what != "equal"]
    return lines


def _rights(app: App) -> list[str]:
    said = []
    for name, access in app.plan["data"].items():
        thing, adders = sentences.spoken(name), access.get("add", access["change"])
        said += [
            _("It keeps “%(name)s”: %(what)s", name=thing, what=access["description"]),
            _("Can see “%(name)s”: %(who)s", name=thing, who=sentences.who_may(access["read"])),
            _("Can add to “%(name)s”: %(who)s", name=thing, who=sentences.who_may(adders, adding=True)),
            _("Can change “%(name)s”: %(who)s", name=thing, who=sentences.who_may(access["change"])),
        ]
    return said + sentences.permissions(app)


def _parts(app: App) -> dict[str, list[str]]:
    plan = app.plan
    return {
        _("What it is"): [plan["name"], plan["summary"]],
        _("What it does"): list(plan["actions"].values()),
        _("What the plan assumes"): plan.get("assumptions", []),
        _("How it looks"): [plan["look"]] if "look" in plan else [],
        _("Who can see what"): _rights(app),
    }


def differences(before: App, after: App) -> Iterator[Difference]:
    """Order alone is no difference, except within an example. An example is known by its file, or else by its steps."""
    for (heading, old), new in zip(_parts(before).items(), _parts(after).values(), strict=True):
        lines = [Line("removed", each) for each in old if each not in new]
        if lines := lines + [Line("added", each) for each in new if each not in old]:
            yield Difference(heading, lines)
    earlier, later = ({name: script_of(each) for name, each in app.all("example").items()} for app in (before, after))
    for name, (title, *steps) in later.items():
        if name in earlier and earlier[name] != later[name]:
            yield Difference(_("Changed example: %(title)s", title=title), marked(earlier[name], later[name]))
        elif later[name] not in earlier.values():
            yield Difference(_("New example: %(title)s", title=title), marked([], steps))
    for name, (title, *steps) in earlier.items():
        if name not in later and earlier[name] not in later.values():
            yield Difference(_("No longer checked: %(title)s", title=title), marked(steps, []))
