"""Checks each Dance against the rest of the app: what its steps name, and whether the types fit between them."""

from collections.abc import Iterator
from datetime import UTC, datetime

from apps.formats.app import QUEEN, App, Step, awaited, forks, is_system_honey, pins_of, side_of, successors
from apps.formats.check_queries import query_faults
from apps.formats.files import Json, Problem
from apps.formats.fit import INTEGER, USER, Types, either
from apps.formats.flow import children, earlier_steps, find_cycle, flow_faults
from apps.formats.honey import STRING, record
from apps.formats.schedules import next_time
from apps.formats.system_bees import FIELD_TYPES, SYSTEM_BEES, is_store_step
from apps.formats.templates import BadTemplate, item_template, parse, parse_source
from apps.wording import _

_ARRIVES_ON = {"__Opened__": "browser", "__Joined__": "server", "__Left__": "server"}


def dance_problems(app: App) -> Iterator[Problem]:
    if loop := find_cycle(children(app.dances)):
        cause = _("%(dances)s call each other in a circle. Loop through a wait instead.", dances=" → ".join(loop))
        yield Problem(f"dances/{loop[0]}.dance.json", cause)
        return
    for name, dance in app.dances.items():
        causes = list(flow_faults(dance, app)) or ([] if app.is_sketch(name) else _DanceCheck(app, name).faults())
        yield from (Problem(f"dances/{name}.dance.json", cause) for cause in causes)


class _DanceCheck:
    def __init__(self, app: App, name: str) -> None:
        self.app, self.name = app, name
        self.dance = app.dances[name]
        self.side = side_of(self.dance)
        self.types = Types(app.schemas)
        self.steps: dict[str, Step] = {step["id"]: step for step in self.dance["steps"]}
        self.earlier = earlier_steps(self.dance)
        self.page = self.types.named(app.config.get("page", {}).get("type"))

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
        forked = any("fork" in step or "rollback" in step for step in self.steps.values())
        if "output" in dance and not forked and not self.may_hold(dance["output"], set(self.steps)):
            for step in self.steps.values():
                ends = not successors(step) and awaited(step) != ["__Terminate__"] and step.get("alias") != "dance.fail"
                if ends and (
                    reason := self.types.clash(self.result(step), self.types.named(dance["output"]), "output")
                ):
                    yield _("It ends at “%(step)s”, where %(reason)s", step=step["id"], reason=reason)

    def pin_faults(self) -> Iterator[str]:
        for pin in pins_of(self.dance):
            name = self.app.pinned(pin)
            found = self.app.contracts.get(name) or self.app.dances.get(name)
            if found is None and name not in SYSTEM_BEES:
                yield _("It lists “%(name)s”, which this app does not have. Add it, or remove the entry.", name=name)
            elif found and str(found.get("version", pin.get("version"))) != str(
                pin.get("version", found.get("version"))
            ):
                yield _(
                    "It pins %(name)s at version %(pinned)s, but the app has %(version)s. Change one of them.",
                    name=name,
                    pinned=pin["version"],
                    version=found["version"],
                )

    def honey_faults(self, names: list[str]) -> Iterator[str]:
        for name in names:
            if name not in self.types.schemas:
                yield _("There is no Honey called “%(name)s”. Add honey/%(name)s.json.", name=name)
            elif _ARRIVES_ON.get(name, self.side) != self.side:
                yield _("%(name)s arrives only where “runsOn” is “%(side)s”.", name=name, side=_ARRIVES_ON[name])

    def page_faults(self, given: Json) -> Iterator[str]:
        if self.page is None:
            yield _("It sets the page state, but app.json has no “page”. Add one.")
        elif reason := self.types.clash(self.without_nulls(given), self.page, "page", spare=self.all_of(self.page)):
            yield reason

    @staticmethod
    def without_nulls(given: Json) -> Json:
        """In the page state, null forgets a field."""
        if not given or not given.get("written"):
            return given
        return given | {"properties": {k: v for k, v in given["properties"].items() if v != {"const": None}}}

    def all_of(self, schema: Json) -> set[str]:
        return set(self.types.fields(schema))

    def callee(self, step: Step) -> Json:
        """The contract or child Dance that a step calls, or nothing."""
        return self.app.contracts.get(step.get("alias", "")) or self.app.dances.get(step.get("alias", "")) or {}

    def record_type(self, step: Step) -> str | None:
        given = step.get("with")
        collection = given.get("collection") if isinstance(given, dict) else None
        return self.app.collections.get(collection) if isinstance(collection, str) else None

    def result(self, step: Step) -> Json:
        alias, held = step.get("alias"), self.types.named(self.record_type(step))
        if alias is None:
            return either([self.types.named(name) for name in awaited(step)])
        if "multiplicity" in step:
            each = (
                self.types.named(self.callee(step).get("output")) if step["multiplicity"].get("wait", True) else STRING
            )
            return record(**{"results" if step["multiplicity"].get("wait", True) else "instanceIds": list_of(each)})
        if alias == QUEEN:
            instances = list_of(record(danceName=STRING, instanceId=STRING))
            return record(instanceId=STRING, count=INTEGER, instances=instances) | {"required": []}
        if alias in ("store.update", "store.remove"):
            return record(count=INTEGER)
        if alias == "store.find":
            return record(records=list_of(held), count=INTEGER)
        if is_store_step(alias):
            many = isinstance(step.get("with"), dict) and "records" in step["with"]
            return record(records=list_of(held)) if many else record(record=held)
        return record() if alias in SYSTEM_BEES else self.types.named(self.callee(step).get("output"))

    def may_hold(self, honey: str, done: set[str]) -> bool:
        """Whether a Honey of this type may have passed by, once these steps have run."""
        seen = {self.dance.get("input")}
        for step in (self.steps[name] for name in done):
            seen |= {
                *self.app.received_by(step),
                self.callee(step).get("output"),
                "ErrorHoney" if "onFail" in step else None,
            }
        return honey in seen

    def scope(self, done: set[str], waiting: Step | None = None) -> dict[str, Json]:
        steps = [step for name, step in self.steps.items() if name in done]
        scope = {
            "input": self.types.named(self.dance.get("input")),
            "steps": record(**{step["id"]: self.result(step) for step in steps}),
            "user": USER,
            "now": INTEGER,
        }
        if events := [name for step in [*steps, waiting or {}] for name in self.app.received_by(step)]:
            scope |= {"event": either([self.types.named(name) for name in events]), "eventType": STRING}
        if "retry" in self.dance or any(step.keys() & {"onFail", "rollback"} for step in steps):
            scope["error"] = self.types.named("ErrorHoney")
        if self.side == "browser":
            scope |= {"page": self.page, "feeds": record(**dict.fromkeys(self.app.config.get("feeds", {})))}
        return scope

    def step_faults(self, step: Step) -> Iterator[str]:
        before, received = self.earlier[step["id"]], self.app.received_by(step)
        yield from self.honey_faults(awaited(step) + [step[key] for key in ("input", "output") if key in step])
        for key in ("input", "output"):
            if self.callee(step).get(key, step.get(key)) != step.get(key, self.callee(step).get(key)) and not (
                key == "output" and "multiplicity" in step
            ):
                yield _(
                    "Its “%(key)s” is %(stated)s, but that of %(alias)s is %(type)s. Make them the same.",
                    key=key,
                    stated=step[key],
                    alias=step["alias"],
                    type=self.callee(step)[key],
                )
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

    def inputs(self, step: Step, scope: dict[str, Json]) -> list[Json]:
        """The type of a step's `with`, else of each result that can come just before it."""
        if "with" in step:
            return [self.types.of(parse(step["with"]), scope)]
        if awaited(step):
            return [scope["event"]]
        results = [
            self.result(other) for other in self.steps.values() if step["id"] in successors(other) + forks(other)
        ]
        return results + ([scope["input"]] if step is self.dance["steps"][0] else [])

    def call_faults(self, step: Step, scope: dict[str, Json]) -> Iterator[str]:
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

    def multiplicity_faults(self, step: Step, scope: dict[str, Json]) -> Iterator[str]:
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

    def queen_faults(self, given: Json, scope: dict[str, Json]) -> Iterator[str]:
        needed = {"create": "danceName", "terminate": "instanceId"}.get(str(given["action"]))
        name = given.get("danceName")
        if needed and needed not in given:
            yield _("The action “%(action)s” needs “%(field)s”. Add it.", action=given["action"], field=needed)
        elif name is not None and parse(name)[0] == "value":
            dance, honey = self.app.dances.get(name), given.get("inputHoney", {"payload": {}})
            if dance is None or side_of(dance) != self.side:
                yield _("There is no Dance called “%(name)s” on this side. Correct the name.", name=name)
            elif isinstance(honey, dict):
                payload = self.types.of(parse(honey.get("payload")), scope)
                if reason := self.types.clash(payload, self.types.named(dance.get("input")), "inputHoney.payload"):
                    yield reason

    def system_faults(self, step: Step, scope: dict[str, Json]) -> Iterator[str]:
        alias, given = step["alias"], step.get("with")
        bee = SYSTEM_BEES[alias]
        if self.side not in bee.sides:
            yield _("%(alias)s works only where “runsOn” is “%(side)s”.", alias=alias, side=bee.sides[0])
            return
        if alias == QUEEN and QUEEN not in self.app.plan.get("permissions", []) and not self.app.is_library:
            yield _("It needs the permission “queen-bee”. Add that to the plan's “permissions”, or do without it.")
        if alias == "page.set":
            yield from self.page_faults(None if given is None else self.types.of(parse(given), scope))
            return
        if not isinstance(given, dict) and not is_store_step(alias):
            for offered in self.inputs(step, scope):
                if not bee.can_take({key for key in bee.fields if self.types.has(offered, key)}):
                    yield _("%(alias)s needs “with” written out as {%(fields)s}.", alias=alias, fields=bee.usage)
            return
        keys = set(given) if isinstance(given, dict) else set()
        if not bee.can_take(keys) or keys - set(bee.fields) or len(keys & set(bee.one_of)) > 1:
            yield _("%(alias)s needs “with” written out as {%(fields)s}.", alias=alias, fields=bee.usage)
            return
        assert isinstance(given, dict)
        parts = {key: self.types.of(parse(value), scope) for key, value in given.items() if key != "where"}
        yield from filter(None, (self.types.clash(parts[key], FIELD_TYPES.get(key), key) for key in parts))
        if is_store_step(alias):
            yield from self.store_faults(step, parts, scope)
        elif alias == QUEEN and all(self.types.clash(parts[key], FIELD_TYPES.get(key), key) == "" for key in parts):
            yield from self.queen_faults(given, scope)
        elif alias == "hive.send":
            yield from self.send_faults(given, scope)

    def store_faults(self, step: Step, parts: dict[str, Json], scope: dict[str, Json]) -> Iterator[str]:
        name = self.record_type(step)
        if name is None:
            known = ", ".join(self.app.collections)
            yield _("“collection” must be written out as one of those in app.json: %(known)s.", known=known)
            return
        yield from query_faults(self.types, name, step["with"], scope)
        if (held := self.types.named(name)) is None:
            return
        wanted = {"record": held, "records": list_of(held), "set": held}
        for key in sorted(wanted.keys() & parts.keys()):
            spare = self.all_of(held) if key == "set" else {"id"}
            if reason := self.types.clash(parts[key], wanted[key], key, spare=spare):
                yield f"{reason} ({name})"

    def send_faults(self, given: Json, scope: dict[str, Json]) -> Iterator[str]:
        to, honey = parse(given["to"]), given["honey"]
        if to[0] == "value" and (to[1] not in ("here", "server") if self.side == "browser" else to[1] == "server"):
            yield _("“to” is “here” or “server” in a browser, and “here”, “everyone” or user ids on the server.")
        if not isinstance(honey, dict):
            return
        if not isinstance(honey.get("type"), str) or honey.keys() - {"type", "payload"}:
            yield _("“honey” must be written as {type, payload}.")
        elif parse(honey["type"])[0] == "value":
            if is_system_honey(honey["type"]):
                yield _("Only the Hive sends %(type)s. Send a Honey of your own.", type=honey["type"])
            yield from self.honey_faults([honey["type"]])
            payload = self.types.of(parse(honey.get("payload", {})), scope)
            if reason := self.types.clash(payload, self.types.named(honey["type"]), "payload"):
                yield f"{reason} ({honey['type']})"


def list_of(items: Json) -> Json:
    return {"type": "array", "items": items}


def _caught(faults: Iterator[str]) -> Iterator[str]:
    try:
        yield from faults
    except BadTemplate as error:
        yield str(error)
