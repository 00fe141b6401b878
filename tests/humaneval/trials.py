"""Runs a task's own test code in the sandbox, to learn what it calls and whether its assertions hold."""

from dataclasses import dataclass
from functools import cache

from apps.formats.validators import compile_validator
from apps.sandbox.guest import Guest

# The test code sees a recording function and a counting console under the names that it expects. Its Math.random is
# the sandbox's, which gives the same numbers every time.
_HARNESS = """%(solution)s
const runTestCode = (%(function)s, console) => {
%(tests)s
};
const snapshot = (value) => JSON.parse(JSON.stringify(value, (key, part) => {
  if (part === undefined || (typeof part === "number" && !Number.isFinite(part))) return `not JSON: ${part}`;
  return part;
}));
export default class {
  execute() {
    const calls = [], assertions = [];
    const recording = (...given) => {
      // Some solutions change their arguments, so the copy comes first.
      const before = snapshot(given);
      const result = %(function)s(...given);
      calls.push({ arguments: before, result: snapshot(result) });
      return result;
    };
    let crash = null;
    try {
      runTestCode(recording, { assert: (holds) => assertions.push(Boolean(holds)) });
    } catch (thrown) {
      crash = String(thrown);
    }
    return { resultHoney: { type: "Anything", payload: { calls, assertions, crash } } };
  }
}
"""
_BEE = {"name": "Trial", "input": "Anything", "output": "Anything"}


@dataclass(frozen=True)
class Trial:
    calls: list
    """The `arguments` and `result` of each call that returned."""
    assertions: list
    crash: str | None

    @property
    def passed(self):
        return self.crash is None and all(self.assertions)


@cache
def run_trial(solution, function, tests):
    source = _HARNESS % {"solution": solution, "function": function, "tests": tests}
    guest = Guest({"types": {"Anything": compile_validator({})}, "modules": {"Trial": source}})
    if guest.faults:
        return Trial([], [], guest.faults["Trial"])
    reply = guest.call("bee", bee=_BEE, payload={})
    return Trial(**reply["value"]) if "value" in reply else Trial([], [], reply["error"]["detail"])
