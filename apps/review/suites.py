"""Which of a Bee's tests its Builder may see."""

from apps.cells.models import Cell
from apps.formats.app import App
from apps.formats.files import Json


def hidden_tests(tests: list[Json]) -> list[int]:
    """Every third, unless it is the first to show its kind of outcome."""
    outcomes = [test.get("error") for test in tests]
    return [index for index in range(2, len(tests), 3) if outcomes[index] in outcomes[:index]]


def visible_tests(app: App, cell: Cell) -> list[Json]:
    tests = app.all("tests")[cell.subject]["examples"]
    hidden = hidden_tests(tests)
    return [test for index, test in enumerate(tests) if index not in hidden] + list(cell.extra_tests)


def suites_for(app: App) -> dict[str, Json]:
    """What the gate needs to know of each Bee's tests, beyond the files."""
    extra = dict(Cell.objects.filter(kind=Cell.Kind.BEE).values_list("subject", "extra_tests"))
    return {
        name: {"hidden": hidden_tests(suite["examples"]), "extra": extra.get(name, [])}
        for name, suite in app.all("tests").items()
    }
