"""A project's working files, and which cell may write which."""

import json
from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from apps.beehub.artifacts import Provenance, store_artifacts
from apps.cells.models import Cell, Part
from apps.formats.files import Files, classify
from apps.projects.models import Project
from apps.projects.scope import prepared

Kind = Cell.Kind

REMOVAL = {"delete": True}
NEED, SAME = "need.json", "same.json"
_FEW = 24

# The kinds of file that a cell writes anywhere, and those that it writes only for its own Bee.
_WRITES: dict[str, tuple[set[str], set[str]]] = {
    Kind.PLAN: ({"plan", "example", "split"}, set()),
    Kind.SPLIT: ({"split", "example", "call"}, set()),
    Kind.DESIGN: ({"app", "honey", "dance", "contract"}, set()),
    Kind.TESTS: (set(), {"tests", "properties", "reference"}),
    Kind.BEE: (set(), {"bee"}),
    Kind.SCREEN: ({"style", "seed", "language"}, {"bee"}),
    Kind.REPAIR: ({"app", "honey", "dance", "bee", "style", "seed", "language"}, set()),
}
# What a cell may say instead of, or as, its work. These never become part of the app.
_SAYS: dict[str, dict[str, str]] = {
    Kind.SPLIT: {"dispute.json": "objection"},
    Kind.DESIGN: {"dispute.json": "objection"},
    Kind.TESTS: {"bees/{}/return.json": "return"},
    Kind.BEE: {"bees/{}/return.json": "return", "bees/{}/dispute.json": "dispute"},
    Kind.SCREEN: {"bees/{}/return.json": "return", "dispute.json": "objection"},
    Kind.REPAIR: {"dispute.json": "objection"},
    Kind.RULING: {"ruling.json": "ruling"},
    Kind.REVIEW: {"review.json": "review"},
}


def writes(cell: Cell, path: str) -> bool:
    anywhere, own = _WRITES.get(cell.kind, (set(), set()))
    kind, name = classify(path) or ("", "")
    if cell.reads is not None and kind in ("app", "dance"):
        return False
    return kind in anywhere or (kind in own and name == cell.subject)


def statements(cell: Cell) -> dict[str, str]:
    """The kind of statement at each path."""
    return {path.format(cell.subject): kind for path, kind in _SAYS.get(cell.kind, {}).items()} | {NEED: "need"}


def working_files() -> dict[str, str]:
    return dict(Part.objects.order_by("path").values_list("path", "artifact__text"))


def _texts_at(paths: list[str]) -> QuerySet[Part, tuple[str, str]]:
    return Part.objects.filter(path__in=paths).values_list("path", "artifact__text")


_few_texts_at = prepared(_texts_at)


def files_at(paths: Collection[str]) -> dict[str, str]:
    if not paths:
        return {}
    # A prepared query is compiled for each number of paths.
    return dict(sorted(_few_texts_at([*paths]) if len(paths) <= _FEW else _texts_at([*paths])))


def paths_of_bee(name: str) -> list[str]:
    return [
        f"bees/{name}/{leaf}" for leaf in ("contract.json", "tests.json", "properties.js", "reference.js", "bee.js")
    ]


def paths_read_by(cell: Cell) -> list[str]:
    """For a cell of a library."""
    return [
        *(cell.reads or []),
        *(paths_of_bee(cell.subject) if cell.kind in (Kind.TESTS, Kind.BEE, Kind.RULING) else []),
    ]


def files_for(cells: Iterable[Cell]) -> dict[str, str]:
    """The working files that these cells need. In a library they are few, however large it is."""
    paths: list[str] = []
    for cell in (cell for cell in cells if cell.kind != Kind.SPLIT):
        if cell.reads is None:
            return working_files()
        paths += paths_read_by(cell)
    return files_at(paths)


def _is_removal(text: str) -> bool:
    return "delete" in text and "".join(text.split()) == json.dumps(REMOVAL, separators=(",", ":"))


def with_draft(files: Files, draft: Files) -> dict[str, str]:
    return {path: text for path, text in {**files, **draft}.items() if not _is_removal(text)}


def adopt(project: Project, draft: Files, provenance: Provenance) -> None:
    """Call it inside `changing`."""
    if replaced := files_at(draft):
        Part.objects.filter(path__in=replaced).delete()
    artifacts = store_artifacts(project, with_draft({}, draft), provenance)
    for each in artifacts:
        Part(project=project, path=each.path, artifact=each).save()
