"""Runs a Bee against its tests and its properties.

Each input gets a fresh guest, outcomes are compared out here, and properties run in a guest that never holds the
Bee. Hidden tests report only a count, and no generated input is derived from one.
"""

from collections.abc import Collection, Iterator

from apps.formats.app import App
from apps.formats.checks import case_faults
from apps.formats.compiler import bee_signature, types_bundle
from apps.formats.examples import start_time
from apps.formats.files import Json, Problem
from apps.gate.inputs import InputMaker
from apps.gate.results import Check, shown
from apps.runtime.values import token
from apps.sandbox.guest import Guest
from apps.wording import _

GENERATED_INPUTS = 200
_REPORTED_FAILURES = 4
_NOW = start_time({})


class Subject:
    """A Bee with its types."""

    def __init__(self, app: App, name: str) -> None:
        self.name, self.contract = name, app.contracts[name]
        self._signature = bee_signature(app, name)
        source = app.all("bee").get(name)
        self.guest = Guest(types_bundle(app) | {"modules": {name: source} if source is not None else {}})

    def misfit(self, side: str, payload: Json) -> str | None:
        """`side` is input or output."""
        error = self.guest.call("check", type=self.contract[side], payloads=[payload])["errors"][0]
        return str(error["detail"]) if error else None

    def run(self, payload: Json, now: int = _NOW) -> Json:
        """`output`, `error` (a code that the contract lists), or `fault` (anything else, in words)."""
        reply = self.guest.call("bee", bee=self._signature, payload=payload, now=now)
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
    if "error" in outcome:
        return _("the error “%(code)s”", code=outcome["error"])
    return shown(outcome["output"] if "output" in outcome else outcome["like"])


def case_failure(subject: Subject, test: Json) -> str | None:
    outcome = subject.run(test["input"], int(test.get("now", _NOW)))
    output = outcome.get("output")
    if "error" in test:
        passed = outcome.get("error") == test["error"]
    elif "like" in test:
        passed = isinstance(output, dict) and all(token(output.get(k)) == token(v) for k, v in test["like"].items())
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
        for side in ("input", "output"):
            if side in test and (misfit := subject.misfit(side, test[side])):
                causes.append(_("has an %(side)s of the wrong type. %(misfit)s Correct it.", side=side, misfit=misfit))
        yield from (
            Problem(path, _("The test “%(test)s” %(cause)s", test=test["description"], cause=c)) for c in causes
        )


def check_tests(subject: Subject, tests: list[Json], hidden: Collection[int] = ()) -> Check:
    failures: dict[int, str] = {}
    for index, test in enumerate(tests):
        if failure := case_failure(subject, test):
            failures[index] = failure
    messages = [failure for index, failure in failures.items() if index not in hidden][:_REPORTED_FAILURES]
    if count := len(failures.keys() & set(hidden)):
        messages.append(
            _("Hidden tests that fail: %(count)s. Go through each rule of the contract again.", count=count)
        )
    return Check("tests", subject.name, not failures, "\n".join(messages) or _("Tests passed: %(n)s.", n=len(tests)))


class PropertyBroken(Exception):
    pass


class Examiner:
    """A Bee's properties."""

    def __init__(self, source: str | None) -> None:
        self._guest = Guest({"modules": {"properties": source or "export default [];"}})
        self.fault = self._guest.faults.get("properties")
        reply = {} if self.fault else self._guest.call("listProperties", module="properties")
        if "error" in reply:
            self.fault = reply["error"].get("detail", reply["error"]["message"])
        self.properties: list[Json] = reply.get("value", [])

    def call(self, index: int, method: str, *values: Json, now: int = _NOW) -> Json:
        reply = self._guest.call(
            "callProperty", module="properties", index=index, method=method, values=values, now=now
        )
        if "error" in reply:
            raise PropertyBroken(
                _(
                    "The property “%(property)s” itself crashes on %(values)s: %(fault)s",
                    property=self.properties[index]["description"],
                    values=shown(values),
                    fault=reply["error"].get("detail"),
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
    for _attempt in range(GENERATED_INPUTS * 5):
        if len(found) >= GENERATED_INPUTS:
            break
        candidate = maker.next(schema)
        if token(candidate) not in found:
            error = subject.guest.call("check", type=subject.contract["input"], payloads=[candidate])["errors"][0]
            if error is None:
                found[token(candidate)] = candidate
            elif error["code"] == "limit":
                break
    return [found[key] for key in sorted(found, key=len)]


def _violations(subject: Subject, examiner: Examiner, payload: Json) -> Iterator[str]:
    outcome = subject.run(payload)
    said = _("For %(input)s the Bee gives %(found)s", input=shown(payload), found=_in_words(outcome))
    if "fault" in outcome:
        yield _("%(said)s It must answer every input that fits its type.", said=said)
    for description in examiner.broken_by(payload, outcome):
        yield _("The property “%(property)s” is false. %(said)s.", property=description, said=said)
    for index, each in enumerate(examiner.properties):
        if not each["relation"] or subject.misfit("input", varied := examiner.call(index, "vary", payload)):
            continue
        second = subject.run(varied)
        if "fault" in second or not examiner.call(index, "relates", outcome, second):
            yield _(
                "The property “%(property)s” is false. %(said)s, and for %(varied)s it gives %(second)s.",
                property=each["description"],
                said=said,
                varied=shown(varied),
                second=_in_words(second),
            )


def check_properties(subject: Subject, app: App, samples: list[Json]) -> Check:
    examiner = Examiner(app.all("properties").get(subject.name))
    inputs = _generated(subject, app, samples)
    try:
        failure = next((found for payload in inputs for found in _violations(subject, examiner, payload)), None)
    except PropertyBroken as broken:
        failure = str(broken)
    held = _("Inputs tried: %(inputs)s. Properties that held: %(n)s.", inputs=len(inputs), n=len(examiner.properties))
    return Check("properties", subject.name, failure is None, failure or held)
