"""The whole gate, on a finished app or library. Each part of it is remembered by what it depends on."""

from collections.abc import Iterator, Mapping
from functools import cache, partial

from apps.formats.app import App
from apps.formats.compiler import server_bundle
from apps.formats.files import Files, Json, of_kinds
from apps.gate.bees.checks import basis_of, comparison
from apps.gate.crowd import check_crowd
from apps.gate.dances import check_dances
from apps.gate.examples import Production
from apps.gate.golden import check_golden
from apps.gate.intruder import check_intruder
from apps.gate.memory import Memory
from apps.gate.results import Check
from apps.gate.scenarios import check_scenario
from apps.gate.stages import check_bee, check_format
from apps.runtime.program import Program
from apps.sandbox.guest import KernelFault
from apps.wording import _, in_english

_RUNNING_KINDS = ("plan", "app", "honey", "dance", "contract", "bee", "seed", "language")


def _played(app: App) -> list[Check]:
    """Scenarios, which test one Dance each; then the examples, which test the whole; and then what builds on them."""
    checks = [check_scenario(app, name, each) for name in app.dances for each in app.scenarios_of(name)]
    if app.is_library:
        return checks
    production = Production(app)
    checks += [played.check for played in production.examples.values()]
    if all(check.passed for check in checks):
        checks += [*check_dances(production), *check_intruder(production), *check_crowd(production)]
    return checks


def _comparisons(app: App, earlier: App, suites: Mapping[str, Json], memory: Memory) -> Iterator[Check]:
    for name in (name for name in app.contracts if name in earlier.contracts and name in earlier.all("bee")):
        if earlier.all("bee")[name] != app.all("bee")[name]:
            hidden = suites.get(name, {}).get("hidden", [])
            basis = ["comparison", basis_of(app, name), basis_of(earlier, name), hidden]
            yield from memory.verdict(basis, partial(comparison, app, earlier, name, hidden))


def _checks(files: Files, earlier: Files, suites: Mapping[str, Json], memory: Memory) -> Iterator[Check]:
    app = App.parse(files)
    if problems := memory.verdict(["format", files], lambda: check_format(app)):
        yield from problems
        return
    yield Check("format", "app", True, _("Files that fit the format and each other: %(n)s.", n=len(files)))
    for name in app.contracts:
        yield from check_bee(app, name, memory=memory, **suites.get(name, {}))
    yield from _comparisons(app, App.parse(earlier), suites, memory)
    running = of_kinds(files, *_RUNNING_KINDS)
    basis = ["played", running, of_kinds(files, "example", "scenarios")]
    yield from memory.verdict(basis, lambda: _played(app))
    program = cache(lambda: Program(server_bundle(app)))
    for name, golden in app.all("golden").items():
        basis = ["golden", running, name, golden]
        yield from memory.verdict(basis, lambda: [check_golden(app, program(), name, golden)])  # noqa: B023


@in_english()
def check_app(
    files: Files,
    *,
    earlier: Files | None = None,
    suites: Mapping[str, Json] | None = None,
    memory: Memory | None = None,
) -> list[Check]:
    """`earlier` is a version that passed the format's checks. `suites` has each Bee's `hidden` and `extra` tests."""
    try:
        return list(_checks(files, earlier or {}, suites or {}, memory or Memory()))
    except KernelFault as fault:
        message = _("The app is too large to load: %(fault)s Make it smaller.", fault=fault)
        return [Check("format", "app", False, message)]
