"""Small, likely mistakes in a Dance or a feed, each with the words in which an owner is told of it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from apps.formats.app import QUEEN, App, Step, awaited, forks, side_of, successors
from apps.formats.files import Json
from apps.formats.flow import clean_up_step, reach, targets
from apps.formats.sentences import spoken
from apps.formats.system_bees import STORE_READS, is_store_step
from apps.formats.templates import OPERATORS
from apps.wording import _

Kind = Literal["guard", "skip", "route"]
KINDS: tuple[Kind, ...] = ("guard", "skip", "route")

_WRITES = ("store.add", "store.put", "store.update", "store.remove")
_EFFECTS = (*_WRITES, "hive.send", "notify", "page.set", "page.notice", QUEEN)
_WAITING = ("triggeredBy", "match", "from", "timeout", "onFail")
FIELDS = "\0fields\0"
"""Stands in a change for the fields of all the mutants that make it."""


@dataclass(frozen=True)
class Mutant:
    kind: Kind
    content: Json
    """The whole Dance or feed, changed."""
    change: str
    """Completes “No example would notice if …”. If there is a `field`, it holds `FIELDS`."""
    steps: Collection[str] = ()
    """It acts as the original does until one of these is reached."""
    field: str | None = None
    admits: tuple[str, ...] = ()
    """Types of Honey of which it takes some that the original turns away."""


def effect_steps(dance: Json) -> set[str]:
    """Those that change something, or tell someone."""
    return {step["id"] for step in dance["steps"] if step.get("alias") in _EFFECTS}


def _without(whole: Json, *keys: str) -> Json:
    return {key: value for key, value in whole.items() if key not in keys}


def _looser(where: Json, *, has_operators: bool = True) -> Iterator[tuple[str, Json]]:
    """Each field, with the conditions that are left when one on that field is dropped."""
    for name, wanted in where.items():
        if has_operators and isinstance(wanted, dict) and len(wanted) > 1 and wanted.keys() <= set(OPERATORS):
            yield from ((spoken(name), where | {name: _without(wanted, operator)}) for operator in wanted)
        else:
            yield spoken(name), _without(where, name)


def _renamed(step: Step, old: str, new: str) -> Step:
    def name(each: str) -> str:
        return new if each == old else each

    changed = {key: name(step[key]) for key in ("id", "onFail", "rollback") if key in step}
    links: Step = {"fork": [name(each) for each in forks(step)]} if "fork" in step else {}
    if isinstance(target := step.get("onSuccess"), dict):
        rest = {"otherwise": name(target["otherwise"])} if "otherwise" in target else {}
        links["onSuccess"] = target | rest | {"cases": {value: name(each) for value, each in target["cases"].items()}}
    elif target:
        links["onSuccess"] = name(target)
    return step | changed | links


class _DanceMutator:
    def __init__(self, app: App, name: str) -> None:
        self._app, self._dance = app, app.dances[name]
        self._steps: dict[str, Step] = {step["id"]: step for step in self._dance["steps"]}
        self._spare_id = max(self._steps, key=len) + "-spare"

    def mutants(self) -> Iterator[Mutant]:
        if self._dance.get("startedBy", "visitor") != "visitor" and "input" in self._dance:
            lowered = self._dance | {"startedBy": "visitor"}
            yield Mutant("guard", lowered, _("anyone at all could do it"), admits=(self._dance["input"],))
        yield from self._as_app(STORE_READS, _("it could read what the person is not allowed to see"))
        yield from self._as_app(_WRITES, _("it could change what the person is not allowed to change"))
        for step in self._steps.values():
            yield from self._skips(step)
            yield from self._guards(step)
            yield from self._routes(step)

    def _with(self, changed: Step) -> Json:
        """Steps that nothing leads to any more go too, as they would if someone had made the mistake."""
        steps = self._steps | {changed["id"]: changed, self._spare_id: {"id": self._spare_id, "description": "End"}}
        dance = self._dance | {"steps": list(steps.values())}
        edges = {name: [*targets(step), *filter(None, [step.get("rollback")])] for name, step in steps.items()}
        kept = reach(edges, filter(None, [next(iter(steps)), clean_up_step(dance)]))
        return dance | {"steps": [step for name, step in steps.items() if name in kept]}

    def _as_app(self, aliases: Collection[str], change: str) -> Iterator[Mutant]:
        """All such steps at once, because each tends to hold back what the others would let through."""
        if ruled := [name for name, step in self._steps.items() if step.get("alias") in aliases and "as" not in step]:
            steps = [step | {"as": "app"} if name in ruled else step for name, step in self._steps.items()]
            yield Mutant("guard", self._dance | {"steps": steps}, change, ruled)

    def _skips(self, step: Step) -> Iterator[Mutant]:
        """An idle step takes its place, under another id so that the static checks refuse whatever read its result."""
        if "alias" not in step and not awaited(step):
            return
        kept = (
            "id",
            "description",
            "onSuccess",
            "fork",
            "join",
            *(_WAITING if "alias" in step and awaited(step) else ()),
        )
        dance = self._with({key: step[key] for key in kept if key in step})
        contract = self._app.contracts.get(step.get("alias", ""))
        # A Bee that gives the type that it takes is not missed by the types: its input passes through.
        if not (contract and contract["input"] == contract["output"] and self._takes_last_result(step)):
            dance["steps"] = [_renamed(each, step["id"], self._spare_id) for each in dance["steps"]]
            if dance.get("retry", {}).get("step") == step["id"]:
                dance["retry"] = dance["retry"] | {"step": self._spare_id}
        yield Mutant("skip", dance, _("the step “%(step)s” were skipped", step=step["description"]), [step["id"]])

    def _takes_last_result(self, step: Step) -> bool:
        given = step.get("with", {})
        if step is not self._dance["steps"][0] or not isinstance(given, dict):
            return False
        if "with" not in step:
            return bool(self._dance.get("input") == self._app.contracts[step["alias"]]["input"])
        return all(value == f"${{input.{key}}}" for key, value in given.items())

    def _guards(self, step: Step) -> Iterator[Mutant]:
        at, words = [step["id"]], step["description"]
        heard = tuple(self._app.received_by(step))
        ignores = _("the step “%(step)s” paid no attention to %(fields)s", step=words, fields=FIELDS)
        if is_store_step(step.get("alias")):
            for field, where in _looser(step["with"].get("where", {})):
                yield Mutant("guard", self._with(step | {"with": step["with"] | {"where": where}}), ignores, at, field)
        for field, match in _looser(step.get("match", {}), has_operators=False):
            yield Mutant("guard", self._with(step | {"match": match}), ignores, at, field, heard)
        if step.get("from", "visitor") != "visitor" and side_of(self._dance) == "server":
            change = _("anyone at all could do the step “%(step)s”", step=words)
            lowered = self._with(step | {"from": "visitor"})
            yield Mutant("guard", lowered, change, at, admits=heard)

    def _routes(self, step: Step) -> Iterator[Mutant]:
        at, words, target = [step["id"]], step["description"], step.get("onSuccess")
        # Stopping before a last step is the same as skipping it.
        if isinstance(target, str) and targets(self._steps[target]):
            change = _("it stopped after the step “%(step)s”", step=words)
            yield Mutant("route", self._with(_without(step, "onSuccess")), change, at)
        if isinstance(target, dict):
            ways = list(dict.fromkeys([*successors(step), target.get("otherwise", self._spare_id)]))
            for value, right in [*target["cases"].items(), (None, target.get("otherwise", self._spare_id))]:
                if (wrong := ways[ways.index(right) - 1]) != right:
                    case = {"otherwise": wrong} if value is None else {"cases": target["cases"] | {value: wrong}}
                    change = _(
                        "the step “%(step)s” led to %(wrong)s where it should lead to %(right)s",
                        step=words,
                        wrong=self._named(wrong),
                        right=self._named(right),
                    )
                    yield Mutant("route", self._with(step | {"onSuccess": target | case}), change, at)
        if "onFail" in step:
            change = _("nothing were done about the step “%(step)s” failing", step=words)
            yield Mutant("route", self._with(_without(step, "onFail")), change, at)
            if isinstance(target, str) and target != step["onFail"]:
                change = _("it carried on as usual when the step “%(step)s” fails", step=words)
                yield Mutant("route", self._with(step | {"onFail": target}), change, at)

    def _named(self, step: str) -> str:
        return f"“{self._steps[step]['description']}”" if step in self._steps else _("the end")


def dance_mutants(app: App, name: str) -> Iterator[Mutant]:
    return _DanceMutator(app, name).mutants()


def feed_mutants(name: str, feed: Json) -> Iterator[Mutant]:
    ignores = _("the list “%(list)s” paid no attention to %(fields)s", list=spoken(name), fields=FIELDS)
    for field, where in _looser(feed.get("where", {})):
        yield Mutant("guard", feed | {"where": where}, ignores, field=field)
    if "as" not in feed:
        change = _("the list “%(list)s” ignored who may see what", list=spoken(name))
        yield Mutant("skip", feed | {"as": "app"}, change)
