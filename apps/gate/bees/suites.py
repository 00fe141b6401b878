"""What is wrong with a Bee's tests, properties and reference, before there is any Bee."""

from collections.abc import Iterator

from apps.formats.app import App
from apps.formats.files import Problem
from apps.gate.bees.cases import case_failure, case_problems
from apps.gate.bees.examiner import Examiner, PropertyBroken
from apps.gate.bees.subject import BUDGET, Case, Subject
from apps.wording import _


def reference_of(app: App, name: str) -> Subject | None:
    """In a guest of its own, which never holds the Bee."""
    return Subject(app, name, "reference") if name in app.all("reference") else None


def suite_problems(app: App, name: str) -> Iterator[Problem]:
    tests = app.all("tests")[name]["examples"]
    yield from case_problems(Subject(app, name), tests, f"bees/{name}/tests.json")
    faults = {"properties": Examiner(app.all("properties").get(name)).fault}
    if reference := reference_of(app, name):
        faults["reference"] = reference.guest.faults.get(name)
    for kind, fault in faults.items():
        if fault:
            yield Problem(f"bees/{name}/{kind}.js", _("It cannot be loaded: %(fault)s. Correct it.", fault=fault))


def weak_suite_problems(app: App, name: str) -> Iterator[Problem]:
    """What is asked of a Tester beyond the format."""
    tests, path = app.all("tests")[name]["examples"], f"bees/{name}/tests.json"
    if all("error" in test for test in tests):
        yield Problem(path, _("Every test expects an error. Add some that expect a result."))
    if all(test.get("output") == test["input"] for test in tests):
        yield Problem(path, _("A Bee that does nothing would pass. Add tests whose result differs from the input."))
    for code in sorted(app.contracts[name].get("errors", {}).keys() - {test.get("error") for test in tests}):
        # Some errors, such as a text that is too long, are better covered by a property.
        if code not in app.all("properties").get(name, ""):
            yield Problem(path, _("No test or property expects the error “%(code)s”. Add one.", code=code))
    yield from (Problem(f"bees/{name}/properties.js", cause) for cause in _contradictions(app, name))
    reference = reference_of(app, name)
    for test in tests if reference else ():
        if reference and reference.spent < BUDGET and (failure := case_failure(reference, test)):
            yield Problem(f"bees/{name}/reference.js", _("%(failure)s. Correct one of them.", failure=failure))


def _contradictions(app: App, name: str) -> Iterator[str]:
    examiner = Examiner(app.all("properties").get(name))
    about = [
        (test, claim)
        for test in app.all("tests")[name]["examples"]
        if "like" not in test
        for claim in examiner.claims_about(Case.of(test), {key: test[key] for key in test.keys() & {"output", "error"}})
    ]
    for (test, claim), answer in zip(about, examiner.answers([claim for _test, claim in about]), strict=False):
        if isinstance(answer, PropertyBroken):
            yield str(answer)
            return
        if not answer:
            names = {"property": examiner.describe(claim.property), "test": test["description"]}
            yield _("“%(property)s” contradicts the test “%(test)s”. Correct one.", **names)
