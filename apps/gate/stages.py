"""The gate's stages. The pipeline runs the one that fits a cell; `check_app` runs them all on a finished app."""

from collections.abc import Collection, Iterable, Iterator

from apps.formats import checks as static
from apps.formats.app import App
from apps.formats.check_dances import dance_problems
from apps.formats.compiler import types_bundle
from apps.formats.examples import checks_something
from apps.formats.files import Files, Json, Problem
from apps.gate.bees import Examiner, PropertyBroken, Subject, case_problems, check_properties, check_tests
from apps.gate.examples import Production
from apps.gate.results import Check
from apps.gate.scenarios import check_scenario
from apps.runtime.store import MAX_ID_LENGTH
from apps.sandbox.guest import Guest, KernelFault
from apps.wording import _

_MOST_PROBLEMS = 30


def failed(*stages: Iterable[Problem]) -> list[Check]:
    """The problems of the first stage that has any. Later stages are generators, and so never start."""
    for stage in stages:
        if problems := list(dict.fromkeys(stage)):
            return [Check("format", each.path, False, str(each)) for each in problems[:_MOST_PROBLEMS]]
    return []


def _value_problems(app: App) -> Iterator[Problem]:
    """What only the guest can tell: whether patterns compile, and whether given values fit their types."""
    guest = Guest(types_bundle(app))
    for name, fault in guest.faults.items():
        yield Problem(f"honey/{name}.json", _("It cannot be loaded: %(fault)s. Correct its pattern.", fault=fault))
    if guest.faults:
        return

    def misfits(honey: str, payloads: list[Json]) -> Iterator[str]:
        errors = (guest.call("check", type=honey, payloads=[payload])["errors"][0] for payload in payloads)
        return (error["detail"] for error in errors if error)

    if (page := app.config.get("page")) and (misfit := next(misfits(page["type"], [page["initial"]]), None)):
        yield Problem("app.json", _("“page.initial” is wrong. %(misfit)s Correct it.", misfit=misfit))
    for name, records in app.all("seed").items():
        path, ids = f"seed/{name}.json", [record["id"] for record in records if "id" in record]
        if name not in app.collections:
            yield Problem(path, _("There is no collection of this name. Rename or remove the file."))
        elif misfit := next(misfits(app.collections[name], [{"id": "new", **record} for record in records]), None):
            yield Problem(path, _("A record is wrong. %(misfit)s Correct it.", misfit=misfit))
        elif not all(isinstance(each, str) and len(each) <= MAX_ID_LENGTH for each in ids) or len(set(ids)) < len(ids):
            yield Problem(path, _("Each id must be a different text of at most 200 characters. Correct them."))


def _syntax_problems(app: App, names: Iterable[str]) -> Iterator[Problem]:
    for name, fault in Guest({"modules": {name: app.all("bee")[name] for name in names}}).faults.items():
        cause = _("It cannot be loaded: %(fault)s. Write one valid ES module that imports nothing.", fault=fault)
        yield Problem(f"bees/{name}/bee.js", cause)


def _suite_problems(app: App, name: str) -> Iterator[Problem]:
    tests = app.all("tests")[name]["examples"]
    yield from case_problems(Subject(app, name), tests, f"bees/{name}/tests.json")
    if fault := Examiner(app.all("properties").get(name)).fault:
        yield Problem(f"bees/{name}/properties.js", _("It cannot be loaded: %(fault)s. Correct it.", fault=fault))


def _weak_suite_problems(app: App, name: str) -> Iterator[Problem]:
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
    examiner, path = Examiner(app.all("properties").get(name)), f"bees/{name}/properties.js"
    try:
        for test in (test for test in tests if "like" not in test and "now" not in test):
            for broken in examiner.broken_by(
                test["input"], {key: test[key] for key in test.keys() & {"output", "error"}}
            ):
                cause = _(
                    "“%(property)s” contradicts the test “%(test)s”. Correct one.",
                    property=broken,
                    test=test["description"],
                )
                yield Problem(path, cause)
    except PropertyBroken as broken:
        yield Problem(path, str(broken))


def _weak_example_problems(app: App) -> Iterator[Problem]:
    """What is asked of a Scout beyond the format."""
    for name, example in app.all("example").items():
        if not checks_something(example):
            yield Problem(f"examples/{name}.json", _("The example checks nothing. Add a step such as “sees”."))


def check_plan(app: App) -> list[Check]:
    return failed(app.problems, static.plan_problems(app), _weak_example_problems(app))


def check_design(app: App) -> list[Check]:
    design = dance_problems(app) if app.is_library else static.design_problems(app)
    return failed(app.problems, static.honey_problems(app), static.contract_problems(app), design, _value_problems(app))


def check_suite(app: App, name: str) -> list[Check]:
    return failed(app.problems, _suite_problems(app, name), _weak_suite_problems(app, name))


def check_screen(app: App) -> list[Check]:
    return failed(app.problems, _syntax_problems(app, [app.config["screen"]]), _value_problems(app))


def check_bee(app: App, name: str, hidden: Collection[int] = (), extra: Iterable[Json] = ()) -> list[Check]:
    if problems := failed(app.problems, _syntax_problems(app, [name])):
        return problems
    subject, tests = Subject(app, name), [*app.all("tests")[name]["examples"], *extra]
    result = check_tests(subject, tests, hidden)
    visible = [test for index, test in enumerate(tests) if index not in hidden]
    sequels = [test.get("then", ()) for test in visible] or [()]
    return [result, check_properties(subject, app, [test["input"] for test in visible], sequels)]


def check_examples(app: App) -> list[Check]:
    """Scenarios, which test one Dance each, and then the examples, which test the whole."""
    checks = [check_scenario(app, name, each) for name in app.dances for each in app.scenarios_of(name)]
    if app.is_library:
        return checks
    return checks + [played.check for played in Production(app).examples.values()]


def check_format(app: App) -> list[Check]:
    def suites() -> Iterator[Problem]:
        for name in app.contracts:
            yield from _suite_problems(app, name)

    return (
        failed(app.problems, () if app.is_library else static.plan_problems(app))
        or check_design(app)
        or failed(
            static.source_problems(app), static.scenario_problems(app), _syntax_problems(app, app.all("bee")), suites()
        )
    )


def check_app(files: Files) -> list[Check]:
    try:
        return _check_app(files)
    except KernelFault as fault:
        return [
            Check("format", "app", False, _("The app is too large to load: %(fault)s Make it smaller.", fault=fault))
        ]


def _check_app(files: Files) -> list[Check]:
    app = App.parse(files)
    if problems := check_format(app):
        return problems
    checks = [Check("format", "app", True, _("Files that fit the format and each other: %(n)s.", n=len(files)))]
    checks += [check for name in app.contracts for check in check_bee(app, name)]
    return checks + check_examples(app)
