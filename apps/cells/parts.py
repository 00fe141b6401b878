"""A project's working files."""

from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from apps.beehub.artifacts import Provenance, store_artifacts
from apps.cells.models import Cell, Part
from apps.formats.files import Files
from apps.intake.paths import with_draft
from apps.projects.models import Project
from apps.projects.scope import prepared

Kind = Cell.Kind

_FEW = 24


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


def adopt(project: Project, draft: Files, provenance: Provenance) -> None:
    """Call it inside `changing`."""
    if replaced := files_at(draft):
        Part.objects.filter(path__in=replaced).delete()
    artifacts = store_artifacts(project, with_draft({}, draft), provenance)
    Part.objects.bulk_create(Part(project=project, path=each.path, artifact=each) for each in artifacts)
