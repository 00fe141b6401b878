"""The gate for a repository cell: for its tests, its code and its review. Each test has a fresh copy of the program."""

from collections.abc import Iterator, Sequence

from apps.formats import pins
from apps.formats.files import Files, Json
from apps.gate.job import Job
from apps.gate.modules.linking import Program, Unavailable, Unloadable
from apps.gate.modules.parsing import WHOLE, Import
from apps.gate.results import Check
from apps.wording import english

MOST_TESTS = 60
_MOST_TOLD = 5


class _Suite:
    """Raises Unloadable."""

    def __init__(self, path: str, files: Files, blank: Sequence[str] = ()) -> None:
        self.path, self.program, self.is_blank = path, Program(path, files, blank), bool(blank)
        listed = self.program.run(None)
        if "failure" in listed:
            words = {"path": path, "fault": listed["failure"]}
            raise Unloadable(english("Loading %(path)s failed before any test ran: %(fault)s. Correct that.", **words))
        self.tests: list[str] = listed["tests"]
        self.keeps_behaviour: bool = listed["keepsBehaviour"]
        if not 0 < len(self.tests) <= MOST_TESTS:
            message = english(
                '%(path)s must export from 1 to %(most)s tests: export default { "what it checks": (assert) => { … } }',
                path=path,
                most=MOST_TESTS,
            )
            raise Unloadable(message)

    def outcomes(self) -> Iterator[tuple[str, Json]]:
        return ((test, self.program.run(test)) for test in self.tests)

    def failures(self) -> list[str]:
        """A Tester's must reach a check, or code could pass by never calling back. A Reviewer's may only call it."""
        idle = english("It never reached its assert") if self.path in (pins.SHOWN, pins.HIDDEN) else None
        return [
            english("The test “%(test)s” fails: %(failure)s", test=test[:200], failure=failure)
            for test, outcome in self.outcomes()
            if (failure := None if outcome.get("checks") else outcome.get("failure", idle)) is not None
        ]

    def imports_from(self, scope: Sequence[str]) -> set[Import]:
        return {each for each in self.program.modules[self.path].imports.values() if pins.in_scope(each.path, scope)}


def _before_the_code(path: str, files: Files, scope: Sequence[str]) -> _Suite:
    """On the files as they are. What is missing from the scope, or broken in it, is the Builder's to supply."""
    try:
        return _Suite(path, files)
    except Unloadable as error:
        if isinstance(error, Unavailable) and not pins.in_scope(error.path, scope):
            raise
        return _Suite(path, files, blank=scope)


def _test_faults(files: Files, scope: Sequence[str]) -> Iterator[str]:
    shown, hidden = (_before_the_code(path, files, scope) for path in (pins.SHOWN, pins.HIDDEN))
    if not any(pins.in_scope(path, scope) for path in shown.program.modules):
        yield english("%(path)s imports nothing that the Builder will write. Test those files.", path=pins.SHOWN)
    known = shown.imports_from(scope)
    for path, name in sorted(hidden.imports_from(scope) - known):
        if path not in files and Import(path, WHOLE) not in known:
            words = {"name": name, "path": path, "shown": pins.SHOWN}
            yield english("Only hidden tests import “%(name)s” from %(path)s. Test it in %(shown)s too.", **words)
    passes_already = True
    for suite in (shown, hidden):
        outcomes = dict(suite.outcomes())
        passes_already &= not suite.is_blank and all("failure" not in outcome for outcome in outcomes.values())
        for test in (test for test, outcome in outcomes.items() if outcome.get("checks") == 0):
            yield english("The test “%(test)s” checks nothing. Use its assert.", test=test[:200])
    if passes_already and not shown.keeps_behaviour:
        yield english(
            "Every test passes on the files as they are. Add one that fails until the goal is met. If the goal changes "
            "no behaviour, add to %(path)s: export const keepsBehaviour = true;",
            path=pins.SHOWN,
        )


def _check_code(files: Files) -> list[Check]:
    suites = [_Suite(path, files) for path in sorted(filter(pins.is_suite, files)) if path != pins.HIDDEN]
    failures = [failure for suite in suites for failure in suite.failures()][:_MOST_TOLD]
    if not failures and pins.HIDDEN in files:
        try:
            suites.append(_Suite(pins.HIDDEN, files))
            if count := len(suites[-1].failures()):
                failures = [english("Hidden tests that fail: %(count)s. Read the goal again.", count=count)]
        except Unloadable:
            failures = [english("The hidden tests cannot be loaded. Keep every file and export that the goal allows.")]
    ran = sorted({path for suite in suites for path in suite.program.modules if pins.is_module(path)})
    passed = Check("tests", "", True, "", facts={"ran": ran, "tests": sum(len(suite.tests) for suite in suites)})
    return [Check("tests", "", False, failure) for failure in failures] or [passed]


def check_modules(job: Job) -> list[Check]:
    """A Reviewer's test that fails is an `objection`. Code that passes has the facts `tests` and `ran`."""
    files = job["files"]
    try:
        if job["stage"] == pins.CODE:
            return _check_code(files)
        if job["stage"] == pins.TESTS:
            return [Check("format", "", False, fault) for fault in _test_faults(files, job["scope"])]
        failures = _Suite(pins.REVIEWERS, files).failures() if pins.REVIEWERS in files else []
        return [Check("objection", "", False, failure) for failure in failures[:_MOST_TOLD]]
    except Unloadable as error:
        return [Check("format", "", False, str(error))]
