"""The types inside one Dance: what each step gives, and what its templates can read."""

from apps.formats.app import QUEEN, App, Step, awaited, forks, side_of, successors
from apps.formats.capabilities import CALLS
from apps.formats.files import Json
from apps.formats.fit import INTEGER, USER, Types, either
from apps.formats.flow import earlier_steps
from apps.formats.honey import STRING, record
from apps.formats.system_bees import SYSTEM_BEES, is_store_step
from apps.formats.templates import parse

Scope = dict[str, Json]


def list_of(items: Json) -> Json:
    return {"type": "array", "items": items}


class DanceTypes:
    def __init__(self, app: App, name: str) -> None:
        self.app, self.name = app, name
        self.dance = app.dances[name]
        self.side = side_of(self.dance)
        self.types = Types(app.schemas)
        self.steps: dict[str, Step] = {step["id"]: step for step in self.dance["steps"]}
        self.earlier = earlier_steps(self.dance)
        self.page = self.types.named(app.config.get("page", {}).get("type"))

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
            if not step["multiplicity"].get("wait", True):
                return record(instanceIds=list_of(STRING))
            return record(results=list_of(self.types.named(self.callee(step).get("output"))))
        if alias == QUEEN:
            instances = list_of(record(danceName=STRING, instanceId=STRING))
            return record(instanceId=STRING, count=INTEGER, instances=instances) | {"required": []}
        if alias in CALLS:
            named = CALLS[alias].result_type(step)
            return self.types.named(named) if named else CALLS[alias].gives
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
            seen |= {*self.app.received_by(step), self.callee(step).get("output")}
            if step.get("alias") in CALLS:
                seen.add(CALLS[step["alias"]].result_type(step))
            if "onFail" in step:
                seen.add("ErrorHoney")
        return honey in seen

    def scope(self, done: set[str], waiting: Step | None = None) -> Scope:
        steps = [step for name, step in self.steps.items() if name in done]
        scope = {
            "input": self.types.named(self.dance.get("input")),
            "steps": record(**{step["id"]: self.result(step) for step in steps}),
            "user": USER,
            "now": INTEGER,
        }
        if events := [name for step in [*steps, waiting or {}] for name in self.app.received_by(step)]:
            scope |= {"event": either([self.types.named(name) for name in events]), "eventType": STRING}
        retried = "retry" in self.dance or "retry" in (waiting or {})
        if retried or any(step.keys() & {"onFail", "rollback", "retry"} for step in steps):
            scope["error"] = self.types.named("ErrorHoney")
        if self.side == "browser":
            scope |= {"page": self.page, "feeds": record(**dict.fromkeys(self.app.config.get("feeds", {})))}
        return scope

    def inputs(self, step: Step, scope: Scope) -> list[Json]:
        """The type of a step's `with`, else of each result that can come just before it."""
        if "with" in step:
            return [self.types.of(parse(step["with"]), scope)]
        if awaited(step):
            return [scope["event"]]
        if step.get("join"):
            # Only one of the branches hands its result on.
            return []
        before = [other for other in self.steps.values() if step["id"] in successors(other) + forks(other)]
        results = [self.result(other) for other in before]
        return results + ([scope["input"]] if step is self.dance["steps"][0] else [])
