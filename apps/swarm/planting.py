"""Sets out a prepared library's features, with the cells that its files would have come from already finished."""

from collections import Counter
from collections.abc import Iterator

from django.utils.translation import gettext as _

from apps.beehub.artifacts import digest
from apps.cells.models import Cell
from apps.cells.shelving import count_as_done
from apps.formats.app import App
from apps.formats.checks import contract_problems, honey_problems
from apps.formats.files import Files, Json, of_kinds
from apps.formats.shapes import MOST_PARTS
from apps.goals.designs import MOST_BEES
from apps.goals.holdings import contract_path, hold
from apps.goals.models import Feature
from apps.goals.splits import add_feature
from apps.goals.tree import MOST_DEPTH, child_path
from apps.projects.models import Project
from apps.swarm.needs import promise_of

Kind = Cell.Kind


def _walk(part: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    yield path, part
    for number, child in enumerate(part.get("features", []), 1):
        yield from _walk(child, child_path(path, number))


def _own_calls(part: Json, app: App) -> list[str]:
    return [
        *part.get("examples", []),
        *(name for name, call in app.all("call").items() if call["bee"] in part.get("bees", [])),
    ]


def faults_in(whole: Json, files: Files) -> Iterator[str]:
    """Those that show without a sandbox. The gate tries the tests and the calls as each Bee is handed in."""
    app, parts = App.parse(files), dict(_walk(whole))
    allowed = of_kinds(files, "honey", "contract", "call", "tests", "properties", "reference")
    yield from (
        _("%(path)s is not a file that a library starts with.") % {"path": path}
        for path in files
        if path not in allowed
    )
    yield from map(str, app.problems or [*honey_problems(app), *contract_problems(app)])
    for path, part in parts.items():
        is_named = 0 < len(part.get("title", "")) <= 100 and part.get("goal")
        has_work = (
            2 <= len(part["features"]) <= MOST_PARTS if "features" in part else part.get("bees") or part.get("examples")
        )
        if not (is_named and has_work) or len(part.get("bees", [])) > MOST_BEES or path.count(".") >= MOST_DEPTH:
            yield _("“%(feature)s” needs a title, a goal, and 1 to 12 Bees, 2 to 12 features or some examples.") % {
                "feature": part.get("title", path)
            }
    bees = Counter(bee for part in parts.values() for bee in part.get("bees", []))
    calls = Counter(name for part in parts.values() for name in set(_own_calls(part, app)))
    for listed, there in ((bees, app.contracts), (calls, app.all("call"))):
        for name in sorted(name for name in {*listed, *there} if listed[name] != 1 or name not in there):
            yield _("“%(name)s” must have a file, and belong to exactly one feature.") % {"name": name}


def plant(project: Project, whole: Json, files: Files) -> Iterator[Cell]:
    """Gives each cell that needs no answer. Call it inside `changing`, for what has no faults."""
    app = App.parse(files)
    for path, part in _walk(whole):
        calls = [f"calls/{name}.json" for _path, each in _walk(part) for name in _own_calls(each, app)]
        said = {"title": part["title"], "goal": part["goal"], "examples": {each: files[each] for each in calls}}
        if "features" in part:
            Feature.objects.create(project=project, path=path, state=Feature.State.SPLIT, **said)
            continue
        feature = add_feature(project, path, said | {"small": "bees" in part or part.get("small")})
        if "bees" not in part:
            continue
        hold(feature, map(contract_path, part["bees"]))
        given = [(Kind.TESTS, bee, promise_of(app, bee)) for bee in part["bees"] if bee in app.all("tests")]
        for kind, subject, basis in [(Kind.DESIGN, path, digest(feature.id)), *given]:
            cell = Cell(
                project=project, kind=kind, subject=subject, basis=basis, feature=path, branch=feature.branch, reads=[]
            )
            count_as_done(cell)
            yield cell
