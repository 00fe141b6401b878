"""A project's working files, and which cell may write which."""

import json

from apps.beehub.artifacts import Provenance, store_artifacts
from apps.cells.models import Cell, Part
from apps.formats.files import Files, classify
from apps.projects.models import Project

Kind = Cell.Kind

REMOVAL = {"delete": True}
NEED, SAME = "need.json", "same.json"

# The kinds of file that a cell writes anywhere, and those that it writes only for its own Bee.
_WRITES: dict[str, tuple[set[str], set[str]]] = {
    Kind.PLAN: ({"plan", "example"}, set()),
    Kind.DESIGN: ({"app", "honey", "dance", "contract"}, set()),
    Kind.TESTS: (set(), {"tests", "properties", "reference"}),
    Kind.BEE: (set(), {"bee"}),
    Kind.SCREEN: ({"style", "seed", "language"}, {"bee"}),
    Kind.REPAIR: ({"app", "honey", "dance", "bee", "style", "seed", "language"}, set()),
}
# What a cell may say instead of, or as, its work. These never become part of the app.
_SAYS: dict[str, dict[str, str]] = {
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
    return kind in anywhere or (kind in own and name == cell.subject)


def statements(cell: Cell) -> dict[str, str]:
    """The kind of statement at each path."""
    return {path.format(cell.subject): kind for path, kind in _SAYS.get(cell.kind, {}).items()} | {NEED: "need"}


def working_files() -> dict[str, str]:
    return dict(Part.objects.order_by("path").values_list("path", "artifact__text"))


def _is_removal(text: str) -> bool:
    return "".join(text.split()) == json.dumps(REMOVAL, separators=(",", ":"))


def with_draft(files: Files, draft: Files) -> dict[str, str]:
    return {path: text for path, text in {**files, **draft}.items() if not _is_removal(text)}


def adopt(project: Project, draft: Files, provenance: Provenance) -> None:
    """Call it inside `changing`."""
    Part.objects.filter(path__in=draft).delete()
    artifacts = store_artifacts(project, with_draft({}, draft), provenance)
    Part.objects.bulk_create(Part(project=project, path=each.path, artifact=each) for each in artifacts)
