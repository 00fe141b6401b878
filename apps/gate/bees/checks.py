"""The order of a Bee's checks. Its tests are measured only once it passes them."""

from collections.abc import Collection, Iterable, Sequence

from apps.formats.app import App
from apps.formats.files import Json
from apps.gate.bees.cases import check_tests
from apps.gate.bees.counterexamples import check_counterexamples
from apps.gate.bees.differential import check_against, check_reference
from apps.gate.bees.examiner import Examiner
from apps.gate.bees.mutation import Mutation
from apps.gate.bees.properties import Properties
from apps.gate.bees.rivalry import check_rival
from apps.gate.bees.score import check_score
from apps.gate.bees.subject import Subject, types_of_bee
from apps.gate.bees.suites import reference_of
from apps.gate.bees.survey import Survey, source_of
from apps.gate.results import Check


def basis_of(app: App, name: str) -> Json:
    """All that a verdict on this Bee depends on."""
    files = [app.all(kind).get(name) for kind in ("contract", "bee", "tests", "properties", "reference")]
    return [name, files, types_of_bee(app, name), app.all("language")]


def _visible(tests: list[Json], hidden: Collection[int]) -> list[Json]:
    return [test for index, test in enumerate(tests) if index not in hidden]


def _against_rival(
    app: App, name: str, tests: list[Json], hidden: Collection[int], inputs: Sequence[Json], rival: Json
) -> list[Check]:
    """One that a later test or a guard has shown to be wrong is no standard to be held to."""
    subject, before = Subject(app, name), Subject(app, name, source=rival["code"])
    examiner, reference = Examiner(app.all("properties").get(name)), reference_of(app, name)
    refuted = check_counterexamples(before, examiner, reference, inputs)
    if refuted or not check_tests(before, tests).passed:
        return []
    survey = Survey(subject, source_of(subject), _visible(tests, hidden), source_of(before).hints)
    return check_rival(survey, before, is_slow=rival["is_slow"])


def bee_checks(
    app: App,
    name: str,
    hidden: Collection[int] = (),
    extra: Iterable[Json] = (),
    inputs: Sequence[Json] = (),
    is_measured: bool = True,
    rival: Json = None,
) -> list[Check]:
    """`inputs` are cases that showed an earlier version to be wrong. Only a whole suite can be measured.

    `rival` is the `code` that it is meant to improve on, and whether that `is_slow`.
    """
    subject, tests = Subject(app, name), [*app.all("tests")[name]["examples"], *extra]
    survey = Survey(subject, source_of(subject), _visible(tests, hidden))
    properties = Properties(survey, Examiner(app.all("properties").get(name)))
    reference = reference_of(app, name)
    checks = check_counterexamples(subject, properties.examiner, reference, inputs) or [properties.check()]
    if checks[0].passed and reference:
        checks.append(check_reference(survey, reference))
    if rival and all(check.passed for check in checks):
        checks += _against_rival(app, name, tests, hidden, inputs, rival)
    # Last, so that what hidden tests cost can change nothing else that the Builder reads.
    checks.insert(0, check_tests(subject, tests, hidden))
    if is_measured and all(check.passed for check in checks):
        checks += [Mutation(properties, tests).check(), check_score(properties, tests, hidden)]
    return checks


def comparison(app: App, earlier: App, name: str, hidden: Collection[int] = ()) -> list[Check]:
    """With the Bee of the same name in an earlier version. The inputs come from the code of both."""
    subject, before = Subject(app, name), Subject(earlier, name)
    visible = _visible(app.all("tests")[name]["examples"], hidden)
    survey = Survey(subject, source_of(subject), visible, source_of(before).hints)
    return [check_against(survey, before)]
