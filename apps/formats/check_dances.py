"""Checks each Dance against the rest of the app: what its steps name, and whether the types fit between them."""

from collections.abc import Iterator
from datetime import UTC, datetime

from apps.formats.app import QUEEN, App, Step, awaited, pins_of, side_of, successors
from apps.formats.check_system_steps import SystemStepCheck
from apps.formats.dance_types import Scope, list_of
from apps.formats.files import Problem
from apps.formats.fit import INTEGER, either
from apps.formats.flow import children, find_cycle, flow_faults, main_steps
from apps.formats.honey import record
from apps.formats.schedules import next_time
from apps.formats.system_bees import SYSTEM_BEES
from apps.formats.templates import BadTemplate, item_template, parse, parse_source
from apps.wording import _


def dance_problems(app: App) -> Iterator[Problem]:
    if loop := find_cycle(children(app.dances)):
        cause = _("%(dances)s call each other in a circle. Loop through a wait instead.", dances=" → ".join(loop))
        yield Problem(f"dances/{loop[0]}.dance.json", cause)
        return
    for name, dance in app.dances.items():
        causes = list(flow_faults(dance, app)) or ([] if app.is_sketch(name) else _DanceCheck(app, name).faults())
        yield from (Problem(f"dances/{name}.dance.json", cause) for cause in causes)


class _DanceCheck(SystemStepCheck):
    def faults(self) -> Iterator[str]:
        yield from _caught(self.own_faults())
        for name, step in self.steps.items():
            for cause in _caught(self.step_faults(step)):
                yield _("Step “%(step)s”: %(cause)s", step=name, cause=cause)

    def own_faults(self) -> Iterator[str]:
        dance = self.dance
        yield from self.honey_faults([dance[key] for key in ("input", "output") if key in dance])
        is_child = any(self.name in called for called in children(self.app.dances).values())
        by_name = self.app.is_library or QUEEN in self.app.plan.get("permissions", [])
        yield from self.pin_faults()
        if not is_child and not by_name and not dance.keys() & {"input", "schedule"}:
            yield _("Nothing can start this Dance. Give it an “input” or a “schedule”.")
        if "schedule" in dance:
            if self.side == "browser":
                yield _("Only a server Dance can have a “schedule”. In a browser, loop through clock.wait.")
            if reason := self.types.clash(record(), self.types.named(dance.get("input")), "input"):
                yield _("A scheduled Dance starts with an empty input, but %(reason)s", reason=reason)
            try:
                next_time(dance["schedule"], int(datetime(2030, 1, 1, tzinfo=UTC).timestamp() * 1000))
            except ValueError as error:
                yield _("The schedule cannot be read (%(error)s). Write one such as “0 9 * * 1”.", error=error)
        if "instanceId" in dance:
            self.types.of(parse(dance["instanceId"]), self.scope(set()))
        if "setsPage" in dance:
            yield from self.page_faults(self.types.of(parse(dance["setsPage"]), self.scope(set(self.steps))))
        if "output" in dance and not self.may_hold(dance["output"], set(self.steps)):
            yield from self.ending_faults()

    def ending_faults(self) -> Iterator[str]:
        """After a fork, only a run shows which branch gives the result."""
        if any("fork" in step for step in self.steps.values()):
            return
        main, wanted = main_steps(self.dance), self.types.named(self.dance["output"])
        for name, step in self.steps.items():
            ends = name in main and not successors(step) and step.get("alias") != "dance.fail"
            if ends and (reason := self.types.clash(self.result(step), wanted, "output")):
                yield _("It ends at “%(step)s”, where %(reason)s", step=name, reason=reason)

    def pin_faults(self) -> Iterator[str]:
        for pin in pins_of(self.dance):
            name = self.app.pinned(pin)
            found = self.app.contracts.get(name) or self.app.dances.get(name)
            if found is None and name not in SYSTEM_BEES:
                yield _("It lists “%(name)s”, which this app does not have. Add it, or remove the entry.", name=name)
            elif found and "version" in found and "version" in pin and str(found["version"]) != str(pin["version"]):
                yield _(
                    "It pins %(name)s at version %(pinned)s, but the app has %(version)s. Change one of them.",
                    name=name,
                    pinned=pin["version"],
                    version=found["version"],
                )

    def step_faults(self, step: Step) -> Iterator[str]:
        before, received = self.earlier[step["id"]], self.app.received_by(step)
        yield from self.honey_faults(awaited(step) + [step[key] for key in ("input", "output") if key in step])
        if "multiplicity" not in step:
            yield from self.stated_type_faults(step)
        if "multiplicity" in step and step.get("alias") not in self.app.dances:
            yield _("“multiplicity” starts child Dances, so “alias” must name a Dance.")
            return
        if "onFail" in step and "refuse" in step:
            yield _("It has both “onFail” and “refuse”. Keep one.")
        if step.keys() & {"match", "from"} and not received:
            yield _("“match” and “from” belong to a wait. Add “triggeredBy”, or remove them.")
        if "match" in step:
            given = self.types.of(parse(step["match"]), self.scope(before))
            wanted = either([self.types.named(name) for name in received])
            if wanted and (reason := self.types.clash(given, wanted, "match", spare=self.all_of(wanted))):
                yield f"{reason} ({', '.join(received)})"
        if isinstance(step.get("onSuccess"), dict):
            self.types.of(parse(step["onSuccess"]["on"]), self.scope(before | {step["id"]}))
        scope = self.scope(before, step)
        if "refuse" in step:
            self.types.of(parse(step["refuse"]), scope | {"error": self.types.named("ErrorHoney")})
        alias = step.get("alias")
        if alias in SYSTEM_BEES:
            yield from self.system_faults(step, scope)
        elif self.callee(step):
            yield from self.call_faults(step, scope)
        elif alias is not None:
            yield _(
                "“%(alias)s” is not a Bee with a contract, a Dance or a System Bee. Add bees/%(alias)s/contract.json, "
                "or correct the name.",
                alias=alias[:80],
            )
        elif "with" in step:
            yield _("It has “with” but no “alias” to take it. Add one.")

    def stated_type_faults(self, step: Step) -> Iterator[str]:
        callee = self.callee(step)
        for key in ("input", "output"):
            if key in step and key in callee and step[key] != callee[key]:
                yield _(
                    "Its “%(key)s” is %(stated)s, but that of %(alias)s is %(type)s. Make them the same.",
                    key=key,
                    stated=step[key],
                    alias=step["alias"],
                    type=callee[key],
                )

    def call_faults(self, step: Step, scope: Scope) -> Iterator[str]:
        callee = self.callee(step)
        if "steps" in callee and side_of(callee) != self.side:
            yield _("%(alias)s runs on the other side. Reach it with hive.send.", alias=step["alias"])
        wanted = callee.get("input")
        if "multiplicity" in step:
            yield from self.multiplicity_faults(step, scope)
            return
        if "with" not in step and (wanted in awaited(step) or self.may_hold(wanted, self.earlier[step["id"]])):
            return
        for given in self.inputs(step, scope):
            if reason := self.types.clash(given, self.types.named(wanted), "with" if "with" in step else "input"):
                yield _(
                    "%(alias)s takes a %(type)s, but %(reason)s Write a “with” that fits.",
                    alias=step["alias"],
                    type=wanted,
                    reason=reason,
                )

    def multiplicity_faults(self, step: Step, scope: Scope) -> Iterator[str]:
        spec, wanted = step["multiplicity"], self.callee(step).get("input")
        given = self.types.of(parse(step["with"]), scope) if "with" in step else None
        source = self.types.of(parse_source(spec["source"]), scope | {"given": given})
        if reason := self.types.clash(source, list_of(None), "source"):
            yield reason
            return
        scope = scope | {"item": self.types.member(source, "0"), "index": INTEGER}
        self.types.of(parse(spec.get("instanceIdTemplate")), scope)
        payload = self.types.of(parse(item_template(spec)), scope)
        if reason := self.types.clash(payload, self.types.named(wanted), "inputTemplate"):
            yield f"{reason} ({wanted})"


def _caught(faults: Iterator[str]) -> Iterator[str]:
    try:
        yield from faults
    except BadTemplate as error:
        yield str(error)
