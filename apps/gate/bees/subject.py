"""A Bee under examination: its guest, the cases that it is given, and what comes of them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from apps.formats.app import App
from apps.formats.compiler import bee_signature
from apps.formats.evolution import types_within
from apps.formats.examples import start_time
from apps.formats.files import Json
from apps.formats.honey import forms
from apps.formats.sentences import briefly, given_in
from apps.formats.validators import compile_validator
from apps.gate.results import shown
from apps.sandbox.guest import TASK_INSTRUCTIONS, Guest
from apps.wording import _

Outcome = dict[str, Json]
"""`output`, `error` (a code that the contract lists), `suspended`, or `fault` (anything else, in words)."""

# Each kind of work on a Bee stops at this cost. Instructions, unlike seconds, are the same everywhere.
BUDGET = 4 * TASK_INSTRUCTIONS
NOW = start_time({})
_BATCH = 100


class Case(NamedTuple):
    payload: Json
    now: int = NOW
    then: Sequence[Json] = ()
    seed: int = 0

    @classmethod
    def of(cls, test: Json) -> "Case":
        return cls(test["input"], int(test.get("now", NOW)), test.get("then", ()))

    def as_test(self) -> Json:
        extras = ({"now": self.now} if self.now != NOW else {}) | ({"then": list(self.then)} if self.then else {})
        return {"input": self.payload} | extras

    def __str__(self) -> str:
        return shown(self.payload if len(test := self.as_test()) == 1 else test)


class Trial(NamedTuple):
    case: Case
    outcome: Outcome
    cost: int
    hits: frozenset[int]


class Unloadable(Exception):
    pass


class Metered:
    """A guest that adds up what its calls cost."""

    def __init__(self, bundle: Json) -> None:
        self._bundle = bundle
        self.spent = 0

    @cached_property
    def guest(self) -> Guest:
        return Guest(self._bundle)

    def _each(self, op: str, items: list[Json], **request: Json) -> Iterator[Json]:
        """A result for each item in turn, until the budget is used up. The first always has one."""
        done, limit = 0, self.spent + BUDGET
        while done < len(items) and self.spent < limit:
            reply = self.guest.call(op, items=items[done : done + _BATCH], **request)
            if "unloadable" in reply:
                raise Unloadable(reply["unloadable"])
            for result in reply["results"]:
                # A task that was stopped reports no instructions.
                result["cost"] = result["cost"] or items[done].get("budget", TASK_INSTRUCTIONS)
                self.spent += result["cost"]
                done += 1
                yield result


def types_of_bee(app: App, name: str) -> dict[str, Json]:
    contract = app.contracts[name]
    named = [contract["input"], contract["output"], *contract.get("receives", [])]
    return {each: app.schemas[each] for each in types_within(app.schemas, named)}


def _some_fields(schema: Json, schemas: Json) -> Json:
    """The type of a test's `like`: any of the output's fields."""
    kept = ("properties", "additionalProperties")
    options = [{key: form[key] for key in kept if key in form} for form in forms(schema, schemas)]
    return {"type": "object", "anyOf": options}


def _item_of(case: Case) -> Json:
    item = {"payload": case.payload, "now": case.now, "seed": case.seed}
    return item | {"then": case.then} if case.then else item


class Subject(Metered):
    def __init__(self, app: App, name: str, kind: str = "bee", source: str = "") -> None:
        self.name, self.contract, self.schemas = name, app.contracts[name], types_of_bee(app, name)
        self.source: str = source or app.all(kind).get(name, "")
        self._signature = bee_signature(app, name)
        self._types = {side: self.contract[side] for side in ("input", "output")} | {"like": "part of the output"}
        like = {self._types["like"]: _some_fields(self.schemas[self.contract["output"]], self.schemas)}
        types = {each: compile_validator(schema) for each, schema in (self.schemas | like).items()}
        super().__init__({"types": types, "modules": {name: self.source}, "languages": app.all("language")})

    def misfits(self, side: str, payloads: list[Json]) -> Iterator[str | None]:
        """`side` is input, output, like, or the name of a type."""
        items = [{"payload": payload, "now": NOW} for payload in payloads]
        for result in self._each("fits", items, type=self._types.get(side, side)):
            yield result["error"]["detail"] if "error" in result else None

    def misfit(self, side: str, payload: Json) -> str | None:
        return next(self.misfits(side, [payload]))

    def trials(self, cases: Sequence[Case], budgets: Sequence[int] = (), **variant: str) -> Iterator[Trial]:
        """`variant` may hold another `source` to run, and the name of its `probes`."""
        items = list(map(_item_of, cases))
        for item, budget in zip(items, budgets, strict=False):
            item["budget"] = budget
        for case, result in zip(cases, self._each("trials", items, bee=self._signature, **variant), strict=False):
            yield Trial(case, self._outcome(result), result["cost"], frozenset(result.get("hits", ())))

    def screened(self, cases: Sequence[Case]) -> Iterator[Trial]:
        """The trials of those that fit its input type. It costs less than asking first which do."""
        results = self._each("trials", list(map(_item_of, cases)), bee=self._signature, screens=True)
        for case, result in zip(cases, results, strict=False):
            # A limit may have been passed by the check of the input, which is no fault of the Bee's.
            if "misfit" not in result and not ("stopped" in result and self.misfit("input", case.payload)):
                yield Trial(case, self._outcome(result), result["cost"], frozenset())

    def run(self, case: Case) -> Outcome:
        """Alone in the guest, so that nothing of any other case is in its memory."""
        return next(self.trials([case])).outcome

    def _outcome(self, result: Json) -> Outcome:
        if "error" not in result:
            return {"suspended": True} if "suspended" in result else {"output": result["value"]}
        code, detail = result["error"]["code"], result["error"].get("detail")
        if detail is None and code in self.contract.get("errors", {}):
            return {"error": code}
        return {"fault": detail or _("It throws “%(code)s”, which its contract lacks.", code=code)}

    @property
    def title(self) -> str:
        return f"“{self.contract['description'].removesuffix('.')[:120]}”"

    def doing(self, case: Case, outcome: Outcome) -> str:
        """A sentence for the owner, with no full stop."""
        given, does = given_in(case.as_test()), self.plainly(outcome)
        return _("In the part %(bee)s: given %(given)s, it %(does)s", bee=self.title, given=given, does=does)

    def plainly(self, outcome: Outcome) -> str:
        """What it does, for the owner."""
        if "error" in outcome:
            return _("refuses (“%(why)s”)", why=self.contract["errors"][outcome["error"]].removesuffix("."))
        if "output" in outcome:
            return _("gives %(result)s", result=briefly(outcome["output"]))
        return _("breaks down") if "fault" in outcome else _("waits for more")


def in_words(outcome: Outcome) -> str:
    """What it does, for a model."""
    if "fault" in outcome:
        return _("a crash: %(fault)s", fault=outcome["fault"])
    if "suspended" in outcome:
        return _("nothing yet: it is waiting for more Honey")
    if "error" in outcome:
        return _("the error “%(code)s”", code=outcome["error"])
    return shown(outcome["output"] if "output" in outcome else outcome["like"])
