"""Sends the crowd on its walks, and reports what it found."""

from itertools import cycle
from random import Random

from apps.formats.app import Step
from apps.formats.examples import DEFAULT_NOW, people_in, role_in, verb_of
from apps.formats.files import Json
from apps.gate.crowd.faults import Fault
from apps.gate.crowd.people import People
from apps.gate.crowd.reach import dances_reached
from apps.gate.crowd.retelling import Retelling
from apps.gate.crowd.walk import Setting, Walk
from apps.gate.dom import tidy
from apps.gate.examples import Production
from apps.gate.results import Check
from apps.gate.uses import USES
from apps.wording import _

_MOST_STEPS = 400
_FEWEST_STEPS = 100
"""A crowd that could not afford this many says so."""
_WALK_STEPS = 30
_INSTRUCTIONS = 130_000_000
_MOST_FAULTS = 5
_MOST_TOLD = 40
_MOST_FOR_OWNER = 4
_NEWCOMERS = {"Vic": "visitor", "Sam": "signedIn", "Mia": "member"}
_DEEDS = (*USES, "remembers", "wait", "lags", "reloads", "leaves")


def _deeds(example: Json) -> list[Step]:
    """Without the steps that only look, or that use another person's page."""
    return [step for step in example["steps"] if verb_of(step) in _DEEDS and "on" not in step]


class _Crowd:
    def __init__(self, production: Production, seed: int) -> None:
        self._production = production
        self._random = Random(seed)
        self._people = People(production.app, self._random)
        self._newcomers = cycle(_NEWCOMERS.items())
        self._unplayed = {
            name: dances_reached(production.app, played.world, set()) for name, played in production.examples.items()
        }
        """The Dances that each example reaches, until a walk starts from it."""
        self.found: dict[Fault, Walk] = {}
        self.reached: set[str] = set()
        self.controls: set[tuple[str, str]] = set()
        self.steps = self.people = self.cost = 0
        self.too_large = False

    def roam(self) -> None:
        walks = 0
        while self.steps < _MOST_STEPS and self.cost < _INSTRUCTIONS and len(self.found) < _MOST_FAULTS:
            self._walk(*(self._from_example() if walks % 2 and self._unplayed else self._afresh()))
            walks += 1

    def _afresh(self) -> tuple[Setting, list[Step]]:
        """The owner is always there, since some controls are for nobody else."""
        roles = {"Owner": "owner"} | dict(next(self._newcomers) for _place in range(2))
        return Setting(DEFAULT_NOW, roles), [{"who": name, "opens": True} for name in list(roles)[:2]]

    def _from_example(self) -> tuple[Setting, list[Step]]:
        """The example that leads to most that is new: all of it if there is any, and otherwise only some way in."""
        names = self._random.sample(list(self._unplayed), len(self._unplayed))
        name = max(names, key=lambda each: len(self._unplayed[each] - self.reached))
        example = self._production.examples[name].example
        steps = _deeds(example)
        if not self._unplayed.pop(name) - self.reached:
            steps = steps[: self._random.randint(len(steps) // 2, len(steps))]
        roles = dict([next(self._newcomers)]) | {who: role_in(example, who) for who in [*people_in(example), "Owner"]}
        return Setting(example.get("now", DEFAULT_NOW), roles), steps[: _WALK_STEPS * 2]

    def _walk(self, setting: Setting, opening: list[Step]) -> None:
        walk = Walk(self._production, setting)

        def take(step: Step) -> None:
            walk.over = walk.over or self.cost + walk.cost >= _INSTRUCTIONS
            walk.take(step)

        for step in opening:
            take(step)
        end = len(walk.taken) + _WALK_STEPS
        for _turn in range(_WALK_STEPS):
            if walk.over or len(walk.taken) >= end:
                break
            for step in self._people.turn(walk):
                take(step)
                if walk.over:
                    break
        # What people left waiting runs out among all else that they did, which no example is likely to show.
        if timer := walk.next_timer():
            take({"wait": timer})
        self._count(walk)

    def _count(self, walk: Walk) -> None:
        self.found |= {fault: walk for fault in walk.found if fault not in self.found}
        self.reached |= dances_reached(self._production.app, walk.world, walk.sent)
        self.controls |= {(control.purpose, control.label) for _step, control in walk.taken if control}
        self.people += len({step["who"] for step, _control in walk.taken if "who" in step})
        self.steps += len(walk.taken)
        self.cost += walk.cost
        self.too_large |= walk.too_large


def _gaps(production: Production, crowd: _Crowd) -> list[str]:
    gaps = [
        _("People using the app at random never got as far as “%(action)s”.", action=action)
        for name, action in production.app.plan["actions"].items()
        if name not in crowd.reached
    ]
    if crowd.too_large:
        gaps.append(_("Some random use was cut short, because a page held too much to be checked."))
    if crowd.steps < _FEWEST_STEPS and not crowd.found:
        gaps.append(_("The app works so hard that only %(steps)s random steps could be tried.", steps=crowd.steps))
    return gaps


def _evidence(told: Retelling) -> list[str]:
    steps = told.steps if len(told.steps) <= _MOST_TOLD else ["…", *told.steps[-_MOST_TOLD:]]
    detail = _("What happened: %(detail)s", detail=tidy(told.fault.detail))
    return [detail, *(f"- {each}" for each in [*told.setting, *steps])]


def check_crowd(production: Production, seed: int = 0) -> list[Check]:
    crowd, screen = _Crowd(production, seed), production.app.config["screen"]
    crowd.roam()
    facts = {"steps": crowd.steps, "people": crowd.people, "controls": len(crowd.controls)}
    gaps = _gaps(production, crowd)
    if not crowd.found:
        message = _("%(people)s people took %(steps)s random steps, and nothing went wrong.", **facts)
        return [Check("crowd", screen, True, message, gaps=gaps, facts=facts)]
    found = sorted(list(crowd.found)[:_MOST_FAULTS], key=lambda fault: fault.cause)
    lines, findings = [" ".join(dict.fromkeys(fault.cause for fault in found))], []
    for number, fault in enumerate(found, 1):
        told = Retelling(production, crowd.found[fault], fault, _INSTRUCTIONS * 2)
        lines += [f"{number}. {fault.cause}", *(f"   {line}" for line in _evidence(told))]
        steps = "; ".join(each.removesuffix(".") for each in told.steps[-_MOST_FOR_OWNER:])
        findings.append(_("Random use found that %(effect)s (%(steps)s).", effect=fault.effect, steps=steps))
    return [Check("crowd", screen, False, "\n".join(lines), findings, gaps, facts)]
