"""A Bee's suite: which of its tests the Builder may see, and whether its owner has accepted it as it is."""

import json
import re
from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from apps.beehub.artifacts import digest
from apps.cells.models import Cell
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.governance.models import Decision
from apps.projects.scope import prepared

SUITE = ("tests.json", "properties.js", "reference.js")


def hidden_tests(tests: list[Json]) -> list[int]:
    """Every third, unless it is the first to show its kind of outcome."""
    outcomes = [test.get("error") for test in tests]
    return [index for index in range(2, len(tests), 3) if outcomes[index] in outcomes[:index]]


def visible_tests(app: App, cell: Cell) -> list[Json]:
    tests = app.all("tests")[cell.subject]["examples"]
    hidden = hidden_tests(tests)
    return (
        [test for index, test in enumerate(tests) if index not in hidden]
        + list(cell.extra_tests)
        + app.calls_to(cell.subject)
    )


def named_in(words: str, files: Files, bee: str) -> list[str]:
    """The Tester's own descriptions that these words quote. Anything else in them may be a Builder's, and hold code."""
    suite = "".join(files.get(f"bees/{bee}/{leaf}", "") for leaf in ("tests.json", "properties.js"))
    quoted = dict.fromkeys(re.findall("“([^“”]+)”", words))
    return [f"“{each}”" for each in quoted if each in suite or json.dumps(each)[1:-1] in suite]


def has_built_bee(tests: Cell) -> bool:
    """Whether a finished Bee keeps the very contract that this cell's tests are for."""
    done = {"subject": tests.subject, "status": Cell.Status.DONE, "basis": tests.basis}
    return tests.kind == Cell.Kind.TESTS and Cell.objects.filter(kind=Cell.Kind.BEE, **done).exists()


def judged_by_hidden_tests() -> QuerySet[Cell]:
    """While a project has such a cell, its hidden tests are sealed."""
    judged = Cell.objects.filter(kind__in=[Cell.Kind.TESTS, Cell.Kind.BEE, Cell.Kind.REPAIR])
    return judged.exclude(status__in=[Cell.Status.DONE, Cell.Status.DROPPED])


def sealed_bees(paths: Iterable[str]) -> frozenset[str]:
    """Those among these files whose hidden tests may still judge a Builder. A repair can change any."""
    bees = frozenset(path.split("/")[1] for path in of_kinds(dict.fromkeys(paths, ""), "tests"))
    judged = dict(judged_by_hidden_tests().values_list("subject", "kind"))
    return bees if Cell.Kind.REPAIR in judged.values() else bees.intersection(judged)


def without_secrets(files: Files, bees: Collection[str]) -> dict[str, str]:
    """These Bees lose their hidden tests and their references."""
    given = dict(files)
    for bee in bees:
        given.pop(f"bees/{bee}/reference.js", None)
        suite = json.loads(given[path := f"bees/{bee}/tests.json"])
        hidden = hidden_tests(suite["examples"])
        shown = [test for index, test in enumerate(suite["examples"]) if index not in hidden]
        given[path] = json.dumps(suite | {"examples": shown}, indent=2) + "\n"
    return given


def code_hash(files: Files) -> str:
    return digest(of_kinds(files, "app", "honey", "dance", "contract", "bee"))


def suite_hash(files: Files, bee: str) -> str:
    return digest({path: text for path, text in files.items() if path.startswith(f"bees/{bee}/")})


def is_accepted(files: Files, bee: str) -> bool:
    return Decision.objects.filter(kind=Decision.Kind.TESTS_ACCEPTED, subject=suite_hash(files, bee)).exists()


@prepared
def _added_to(bees: list[str]) -> QuerySet[Cell, tuple[str, Json, Json, Json]]:
    cells = Cell.objects.filter(kind=Cell.Kind.BEE, subject__in=bees).order_by()
    return cells.values_list("subject", "extra_tests", "counterexamples", "rival")


def suites_for(app: App) -> dict[str, Json]:
    """What the gate needs to know of each Bee's tests, beyond the files."""
    cells = _added_to(list(app.all("tests")))
    added = {
        name: {"extra": extra, "inputs": inputs} | ({"rival": rival} if rival else {})
        for name, extra, inputs, rival in cells
    }
    return {
        name: {"hidden": hidden_tests(suite["examples"]), "extra": [], "inputs": []} | added.get(name, {})
        for name, suite in app.all("tests").items()
    }
