"""Runs a Bee's written tests. Each is alone in the guest, is judged out here, and if hidden reports only a count."""

from collections.abc import Collection, Iterator

from apps.formats.checks import case_faults
from apps.formats.files import Json, Problem
from apps.gate.bees.subject import BUDGET, Case, Outcome, Subject, in_words
from apps.gate.results import Check, shown
from apps.runtime.values import same
from apps.wording import _

_REPORTED_FAILURES = 4


def meets(test: Json, outcome: Outcome) -> bool:
    output = outcome.get("output")
    if "error" in test:
        return bool(outcome.get("error") == test["error"])
    if "like" in test:
        given = {key: output[key] for key in test["like"] if key in output} if isinstance(output, dict) else None
        return same(given, test["like"])
    return "output" in outcome and same(output, test["output"])


def case_failure(subject: Subject, test: Json) -> str | None:
    outcome = subject.run(Case.of(test))
    if meets(test, outcome):
        return None
    return _(
        "The test “%(test)s” fails: for %(input)s it expects %(expected)s, but the Bee gives %(found)s",
        test=test["description"],
        input=shown(test["input"]),
        expected=in_words(test),
        found=in_words(outcome),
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
        if wasted >= BUDGET:
            break
        before = subject.spent
        if failure := case_failure(subject, tests[index]):
            failures[index] = failure
            # What a hidden test costs is the Bee's to choose, so it must not decide what is said.
            wasted += BUDGET // 4 if index in hidden else subject.spent - before
    if not failures:
        return Check("tests", subject.name, True, _("Tests passed: %(n)s.", n=len(tests)), facts={"tests": len(tests)})
    messages = [failure for index, failure in failures.items() if index not in hidden][:_REPORTED_FAILURES]
    if count := len(failures.keys() & set(hidden)):
        said = count if wasted < BUDGET else _("%(count)s or more", count=count)
        messages.append(_("Hidden tests that fail: %(count)s. Go through each rule of the contract again.", count=said))
    elif wasted >= BUDGET:
        messages.append(_("The Bee is too slow for any more tests to be run."))
    finding = _("The part %(bee)s fails %(n)s of %(all)s tests.", bee=subject.title, n=len(failures), all=len(tests))
    return Check("tests", subject.name, False, "\n".join(messages), [finding], facts={"tests": len(tests)})
