"""Runs a Bee against its tests and its properties.

Each input gets a fresh guest, outcomes are compared out here, and properties run in a guest that never holds the
Bee. Hidden tests report only a count, and no generated input is derived from one.
"""

from collections.abc import Collection, Iterator, Sequence

from apps.formats.app import App
from apps.formats.checks import case_faults
from apps.formats.compiler import bee_signature, types_bundle
from apps.formats.examples import start_time
from apps.formats.files import Json, Problem
from apps.formats.honey import forms
from apps.formats.validators import compile_validator
from apps.gate.inputs import InputMaker
from apps.gate.results import Check, shown
from apps.runtime.values import token
from apps.sandbox.guest import TASK_INSTRUCTIONS, Guest
from apps.wording import _

GENERATED_INPUTS = 200
_REPORTED_FAILURES = 4
# Failing tests and generated inputs each stop at this cost. Instructions, unlike seconds, are the same everywhere.
_BUDGET = 4 * TASK_INSTRUCTIONS
_NOW = start_time({})


class _Metered:
    """A guest that adds up what its calls cost."""

    def __init__(self, bundle: Json) -> None:
        self.guest = Guest(bundle)
        self.spent = 0

    def _call(self, op: str, **request: Json) -> Json:
        reply = self.guest.call(op, **request)
        # A task that was stopped reports no instructions.
        error = reply.get("error") or reply.get("errors", [None])[0]
        self.spent += TASK_INSTRUCTIONS if error and error["code"] == "limit" and "detail" in error else 0
        self.spent += reply["instructions"]
        return reply


def _some_fields(schema: Json, schemas: Json) -> Json:
    """The type of a test's `like`: any of the output's fields."""
    kept = ("properties", "additionalProperties")
    options = [{key: form[key] for key in kept if key in form} for form in forms(schema, schemas)]
    return {"type": "object", "anyOf": options}


class Subject(_Metered):
    """A Bee with its types."""

    def __init__(self, app: App, name: str) -> None:
        self.name, self.contract = name, app.contracts[name]
        self._signature = bee_signature(app, name)
        source = app.all("bee").get(name)
        self._types = {"input": self.contract["input"], "output": self.contract["output"]}
        self._types["like"] = f"part of {self.contract['output']}"
        like = compile_validator(_some_fields(app.schemas[self.contract["output"]], app.schemas))
        types = types_bundle(app)["types"] | {self._types["like"]: like}
        super().__init__(
            {"types": types, "modules": {name: source} if source is not None else {}, "languages": app.all("language")}
        )

    def misfit(self, side: str, payload: Json) -> str | None:
        """`side` is input, output, like, or the name of a type."""
        error = self._call("check", type=self._types.get(side, side), payloads=[payload])["errors"][0]
        return str(error["detail"]) if error else None

    def run(self, payload: Json, now: int = _NOW, then: Sequence[Json] = ()) -> Json:
        """`output`, `error` (a code that the contract lists), `suspended`, or `fault` (anything else, in words)."""
        reply = self._call("bee", bee=self._signature, payload=payload, then=then, now=now)
        if "suspended" in reply:
            return {"suspended": True}
        if "value" in reply:
            return {"output": reply["value"]}
        code = reply["error"]["code"]
        if "detail" not in reply["error"] and code in self.contract.get("errors", {}):
            return {"error": code}
        return {
            "fault": reply["error"].get("detail") or _("It throws “%(code)s”, which its contract lacks.", code=code)
        }


def _in_words(outcome: Json) -> str:
    if "fault" in outcome:
        return _("a crash: %(fault)s", fault=outcome["fault"])
    if "suspended" in outcome:
        return _("nothing yet: it is waiting for more Honey")
    if "error" in outcome:
        return _("the error “%(code)s”", code=outcome["error"])
    return shown(outcome["output"] if "output" in outcome else outcome["like"])


def case_failure(subject: Subject, test: Json) -> str | None:
    outcome = subject.run(test["input"], int(test.get("now", _NOW)), test.get("then", ()))
    output = outcome.get("output")
    if "error" in test:
        passed = outcome.get("error") == test["error"]
    elif "like" in test:
        given = {key: output[key] for key in test["like"] if key in output} if isinstance(output, dict) else None
        passed = token(given) == token(test["like"])
    else:
        passed = "output" in outcome and token(output) == token(test["output"])
    if passed:
        return None
    return _(
        "The test “%(test)s” fails: for %(input)s it expects %(expected)s, but the Bee gives %(found)s",
        test=test["description"],
        input=shown(test["input"]),
        expected=_in_words(test),
        found=_in_words(outcome),
    )


def case_problems(subject: Subject, tests: list[Json], path: str) -> Iterator[Problem]:
    """Tests that no correct Bee could pass."""
    for test in tests:
        causes = list(case_faults(subject.contract, test))
        for side in ("input", "output", "like"):
            if side in test and (misfit := subject.misfit(side, test[side])):
                causes.append(_("has the wrong type in “%(side)s”. %(misfit)s Correct it.", side=side, misfit=misfit))
        for honey in test.get("then", []) if not causes else []:
            if misfit := subject.misfit(honey["type"], honey["payload"]):
                causes.append(_("has the wrong type in “%(side)s”. %(misfit)s Correct it.", side="then", misfit=misfit))
        yield from (
            Problem(path, _("The test “%(test)s” %(cause)s", test=test["description"], cause=c)) for c in causes
        )


def check_tests(subject: Subject, tests: list[Json], hidden: Collection[int] = ()) -> Check:
    failures: dict[int, str] = {}
    wasted = 0
    # Visible tests go first, so that a Bee that uses up the budget is still told why.
    for index in sorted(range(len(tests)), key=lambda index: index in hidden):
        if wasted >= _BUDGET:
            break
        before = subject.spent
        if failure := case_failure(subject, tests[index]):
            failures[index] = failure
            wasted += subject.spent - before
    messages = [failure for index, failure in failures.items() if index not in hidden][:_REPORTED_FAILURES]
    if count := len(failures.keys() & set(hidden)):
        messages.append(
            _("Hidden tests that fail: %(count)s. Go through each rule of the contract again.", count=count)
        )
    if wasted >= _BUDGET:
        messages.append(_("The Bee is too slow for any more tests to be run."))
    return Check("tests", subject.name, not failures, "\n".join(messages) or _("Tests passed: %(n)s.", n=len(tests)))


class PropertyBroken(Exception):
    pass


class Examiner(_Metered):
    """A Bee's properties."""

    def __init__(self, source: str | None) -> None:
        super().__init__({"modules": {"properties": source or "export default [];"}})
        self.fault = self.guest.faults.get("properties")
        reply = {} if self.fault else self._call("listProperties", module="properties")
        if "error" in reply:
            self.fault = reply["error"].get("detail", reply["error"]["message"])
        self.properties: list[Json] = reply.get("value", [])

    def call(self, index: int, method: str, *values: Json, now: int = _NOW) -> Json:
        reply = self._call("callProperty", module="properties", index=index, method=method, values=values, now=now)
        if "error" in reply:
            raise PropertyBroken(
                _(
                    "The property “%(property)s” itself crashes on %(values)s: %(fault)s",
                    property=self.properties[index]["description"],
                    values=shown(values),
                    fault=reply["error"].get("detail", reply["error"]["message"]),
                )
            )
        return reply["value"]

    def broken_by(self, payload: Json, outcome: Json, now: int = _NOW) -> Iterator[str]:
        """The descriptions of the `holds` properties that are false of this outcome."""
        for index, each in enumerate(self.properties):
            if each["holds"] and not self.call(index, "holds", payload, outcome, now=now):
                yield each["description"]


def _generated(subject: Subject, app: App, samples: list[Json]) -> list[Json]:
    """Distinct inputs that fit, the smallest first, so that the first to fail is a small one."""
    maker, schema = InputMaker(app.schemas, samples, subject.name), app.schemas[subject.contract["input"]]
    found = {token(sample): sample for sample in samples}
    limit = subject.spent + _BUDGET
    for _attempt in range(GENERATED_INPUTS * 5):
        if len(found) >= GENERATED_INPUTS or subject.spent >= limit:
            break
        candidate = maker.next(schema)
        if token(candidate) not in found and not subject.misfit("input", candidate):
            found[token(candidate)] = candidate
    return [found[key] for key in sorted(found, key=len)]


def _violations(
    subject: Subject, examiner: Examiner, payload: Json, then: Sequence[Json], compared: set[int]
) -> Iterator[str]:
    """Adds to `compared` each property whose variation of this input could be run."""
    outcome = subject.run(payload, then=then)
    if "suspended" in outcome:
        return
    said = _("For %(input)s the Bee gives %(found)s", input=shown(payload), found=_in_words(outcome))
    if "fault" in outcome:
        yield _("%(said)s. It must answer every input that fits its type.", said=said.removesuffix("."))
    for description in examiner.broken_by(payload, outcome):
        yield _("The property “%(property)s” is false. %(said)s.", property=description, said=said)
    for index, each in enumerate(examiner.properties):
        if not each["relation"] or subject.misfit("input", varied := examiner.call(index, "vary", payload)):
            continue
        if "suspended" in (second := subject.run(varied, then=then)):
            continue
        compared.add(index)
        if "fault" in second or not examiner.call(index, "relates", outcome, second):
            yield _(
                "The property “%(property)s” is false. %(said)s, and for %(varied)s it gives %(second)s.",
                property=each["description"],
                said=said,
                varied=shown(varied),
                second=_in_words(second),
            )


def check_properties(subject: Subject, app: App, samples: list[Json], sequels: Sequence[Json] = ((),)) -> Check:
    """A Bee that suspends is sent each of `sequels` in turn: what its tests send it."""
    examiner = Examiner(app.all("properties").get(subject.name))
    inputs = _generated(subject, app, samples)
    tried, limit = 0, subject.spent + _BUDGET
    compared: set[int] = set()
    for payload in inputs:
        if subject.spent + examiner.spent >= limit:
            break
        tried += 1
        try:
            failure = next(_violations(subject, examiner, payload, sequels[tried % len(sequels)], compared), None)
        except PropertyBroken as broken:
            failure = str(broken)
        if failure:
            return Check("properties", subject.name, False, failure)
    idle = [each for index, each in enumerate(examiner.properties) if not each["holds"] and index not in compared]
    held = len(examiner.properties) - len(idle)
    messages = [_("Inputs tried: %(inputs)s. Properties that held: %(n)s.", inputs=tried, n=held)]
    messages += [
        _("“%(property)s” checked nothing: its vary never returned an input that fits.", property=each["description"])
        for each in idle
    ]
    return Check("properties", subject.name, True, "\n".join(messages))
