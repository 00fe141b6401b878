"""The gate as a low-priority process: jobs on standard input, a list of checks for each on standard output."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace

from apps.formats.app import App
from apps.formats.files import Json, Problem, classify
from apps.gate import stages
from apps.gate.bees import Subject, case_failure, case_problems
from apps.gate.results import Check
from apps.wording import _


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


def _screen_name_problems(app: App) -> Iterator[Problem]:
    """The name becomes a cell's subject, and the path that its Builder must write."""
    if classify(f"bees/{app.config['screen']}/bee.js") is None:
        yield Problem("app.json", _("“screen” must be a Bee's name: up to 80 letters and digits, such as ScreenBee."))


def _without_test_details(problems: list[Check]) -> list[Check]:
    """A repair that changes a type can leave tests that no longer fit it, and its Builder may not see them all."""
    cause = _("Its tests no longer fit the Honey types of its contract. Put those types back as they were.")
    masked = [
        replace(check, message=str(Problem(check.target, cause))) if check.target.endswith("/tests.json") else check
        for check in problems
    ]
    return list(dict.fromkeys(masked))


def _check_whole(app: App, suites: dict[str, Json]) -> list[Check]:
    if problems := stages.check_format(app):
        return _without_test_details(problems)
    bees = [check for name in app.contracts for check in stages.check_bee(app, name, **suites.get(name, {}))]
    return bees + stages.check_examples(app)


def run_job(job: Json) -> list[Check]:
    app, name = App.parse(job["files"]), job.get("subject", "")
    match job["stage"]:
        case "plan":
            return stages.check_plan(app)
        case "design":
            return stages.check_design(app) or stages.failed(_screen_name_problems(app))
        case "tests":
            return stages.check_suite(app, name)
        case "bee":
            return stages.check_bee(app, name, **job["suites"][name])
        case "screen":
            return stages.check_screen(app)
        case "review":
            return _check_objections(app, job["cases"])
    return _check_whole(app, job["suites"])


def main() -> None:
    json.dump([[asdict(check) for check in run_job(job)] for job in json.load(sys.stdin)], sys.stdout)
