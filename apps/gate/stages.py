"""The gate's stages. The pipeline runs the one that fits a cell; whole.py runs them all on a finished app."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from apps.formats import checks as static
from apps.formats.app import App
from apps.formats.check_dances import dance_problems
from apps.formats.compiler import types_bundle
from apps.formats.examples import checks_something
from apps.formats.files import Json, Problem
from apps.formats.splits import Parent, split_problems
from apps.gate.bees.cases import case_problems
from apps.gate.bees.checks import basis_of, bee_checks
from apps.gate.bees.subject import Subject
from apps.gate.bees.suites import suite_problems, weak_suite_problems
from apps.gate.memory import Memory
from apps.gate.results import Check
from apps.runtime.store import MAX_ID_LENGTH
from apps.sandbox.guest import Guest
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


def _weak_example_problems(app: App) -> Iterator[Problem]:
    """What is asked of a Scout beyond the format."""
    for name, example in app.all("example").items():
        if not checks_something(example):
            yield Problem(f"examples/{name}.json", _("The example checks nothing. Add a step such as “sees”."))


def check_plan(app: App) -> list[Check]:
    return failed(app.problems, static.plan_problems(app), _weak_example_problems(app))


def check_split(app: App, parent: Parent) -> list[Check]:
    return failed(app.problems, split_problems(app, parent))


def _call_problems(app: App) -> Iterator[Problem]:
    """Examples that no Bee of this design could make true."""
    for bee in dict.fromkeys(call["bee"] for call in app.all("call").values()):
        path = f"bees/{bee}/contract.json"
        if bee in app.contracts:
            yield from case_problems(Subject(app, bee), app.calls_to(bee), path)
        else:
            yield Problem(path, _("An example calls this Bee, and it has no contract. Write this file."))


def check_design(app: App) -> list[Check]:
    design = dance_problems(app) if app.is_library else static.design_problems(app)
    types = static.honey_problems(app), static.contract_problems(app)
    return failed(app.problems, *types, design, _value_problems(app), _call_problems(app))


def check_suite(app: App, name: str) -> list[Check]:
    return failed(app.problems, suite_problems(app, name), weak_suite_problems(app, name))


def check_screen(app: App) -> list[Check]:
    return failed(app.problems, _syntax_problems(app, [app.config["screen"]]), _value_problems(app))


def check_bee(
    app: App,
    name: str,
    hidden: Collection[int] = (),
    extra: Sequence[Json] = (),
    memory: Memory | None = None,
    inputs: Sequence[Json] = (),
    is_measured: bool = True,
    rival: Json = None,
) -> list[Check]:
    extra = [*extra, *app.calls_to(name)]
    rival = rival if rival and rival["code"] != app.all("bee").get(name) else None
    return failed(app.problems) or (memory or Memory()).verdict(
        ["bee", basis_of(app, name), list(hidden), extra, list(inputs), is_measured, rival],
        lambda: (
            failed(_syntax_problems(app, [name])) or bee_checks(app, name, hidden, extra, inputs, is_measured, rival)
        ),
    )


def check_format(app: App) -> list[Check]:
    def suites() -> Iterator[Problem]:
        for name in app.contracts:
            yield from suite_problems(app, name)

    return (
        failed(app.problems, () if app.is_library else static.plan_problems(app))
        or check_design(app)
        or failed(
            static.source_problems(app), static.scenario_problems(app), _syntax_problems(app, app.all("bee")), suites()
        )
    )
