"""What the gate's process does with one job."""

from apps.formats import pins
from apps.formats.app import App
from apps.formats.files import Json, Problem
from apps.formats.splits import Parent
from apps.gate import stages
from apps.gate.bees.cases import case_failure, case_problems
from apps.gate.bees.subject import Subject
from apps.gate.job import Job
from apps.gate.jobs.stages import GUARDING, check_for_guards
from apps.gate.memory import Memory
from apps.gate.modules.stages import check_modules
from apps.gate.results import Check
from apps.gate.whole import check_app
from apps.wording import _, in_english


def _check_objections(app: App, cases: list[Json]) -> list[Check]:
    """A Reviewer's cases. One that the Bee fails is an `objection`, whose target is its place in the list."""
    checks = []
    for index, case in enumerate(cases):
        if case["bee"] not in app.contracts:
            cause = _("“%(bee)s” has no contract, so it can have no case. Make it a remark.", bee=case["bee"])
            return stages.failed([Problem("review.json", cause)])
        subject, test = Subject(app, case["bee"]), {key: value for key, value in case.items() if key != "bee"}
        if problems := stages.failed(case_problems(subject, [test], "review.json")):
            return problems
        if failure := case_failure(subject, test):
            checks.append(Check("objection", str(index), False, failure))
    return checks


def _without_test_details(checks: list[Check]) -> list[Check]:
    """A repair that changes a type can leave tests that no longer fit it, and its Builder may not see them all."""
    cause = _("Its tests no longer fit the Honey types of its contract. Put those types back as they were.")
    suites = dict.fromkeys(
        each.target for each in checks if each.kind == "format" and each.target.endswith("/tests.json")
    )
    return [each for each in checks if each.target not in suites] + stages.failed(
        Problem(path, cause) for path in suites
    )


def _check_tests_of_built_bee(app: App, name: str, job: Job, memory: Memory) -> list[Check]:
    """Tests that a finished Bee passes must notice its mutants. If it fails them, only its Builder hears.

    But a Bee that `is_proven` is taken to be right, and the tests that it fails to be wrong.
    """
    checks = [check for check in stages.check_bee(app, name, memory=memory, **job["suites"][name]) if not check.passed]
    return [
        each for each in checks if each.facts.get("questions") or (job.get("is_proven") and each.kind != "mutation")
    ]


@in_english()
def run_job(job: Job, memory: Memory) -> list[Check]:
    if job["stage"] in GUARDING:
        return [check_for_guards(job)]
    if job["stage"] in pins.KINDS:
        return check_modules(job)
    app, name = App.parse(job["files"]), job.get("subject", "")
    match job["stage"]:
        case "plan":
            return stages.check_plan(app)
        case "split":
            return stages.check_split(app, Parent(**job["parent"]))
        case "design":
            return stages.check_design(app)
        case "tests":
            return stages.check_suite(app, name) or (
                _check_tests_of_built_bee(app, name, job, memory) if job.get("built") else []
            )
        case "bee":
            return stages.check_bee(app, name, memory=memory, **job["suites"][name])
        case "screen":
            return stages.check_screen(app)
        case "review":
            return _check_objections(app, job["cases"])
    return _without_test_details(check_app(job["files"], earlier=job["earlier"], suites=job["suites"], memory=memory))
