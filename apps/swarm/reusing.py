"""A Bee from BeeHub has no Tester's or Builder's cell for as long as it is as it came. Call these inside `changing`."""

import json
from collections import defaultdict

from apps.beehub.artifacts import Provenance, digest
from apps.beehub.models import Artifact
from apps.catalogue.models import Use, Version
from apps.catalogue.offers import as_offers, taken_in
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.cells.parts import adopt, files_at, paths_of_bee, working_files
from apps.cells.shelving import count_as_done
from apps.formats.app import App
from apps.formats.files import Files
from apps.intake.paths import REMOVAL, with_draft
from apps.intake.reuse import lacking, wanted_in, with_reused
from apps.projects.changes import record
from apps.projects.models import Project
from apps.swarm.needs import promise_of

Kind, End = Cell.Kind, Use.End


def uses_in_force() -> dict[str, Use]:
    return {use.bee: use for use in Use.objects.filter(end="").order_by("bee")}


def _work_of(bee: str) -> str:
    _contract, *work = paths_of_bee(bee)
    return digest(files_at(work))


def is_as_it_came(use: Use, promise: str) -> bool:
    return (use.promise, use.digest) == (promise, _work_of(use.bee))


def end_use(use: Use, end: str) -> None:
    use.end = end
    use.save(update_fields=["end"])


def bring(project: Project, bee: str, version: Version) -> None:
    """In place of any Bee of that name. Its types must not clash with the project's."""
    sources = dict(zip(paths_of_bee(bee), paths_of_bee(version.item.name), strict=True))
    sources |= {path: path for path in lacking(version.files, working_files())}
    written: dict[Provenance, dict[str, str]] = defaultdict(dict)
    for path, source in sources.items():
        # Its writers are credited in BeeHub. Named here, they would learn of this project from their own export.
        maker = Provenance(None, **version.makers.get(source, {}), taken=Artifact.Origin.REUSED)
        written[maker][path] = version.files.get(source, json.dumps(REMOVAL))
    for provenance, files in written.items():
        adopt(project, files, provenance)
    for cell in Cell.objects.filter(kind__in=[Kind.TESTS, Kind.BEE], subject=bee):
        cell.notes, cell.extra_tests, cell.counterexamples = [], [], []
        move(cell, Cell.Status.DROPPED)
    Use.objects.filter(bee=bee, end="").update(end=End.MOVED)
    came = {"promise": promise_of(App.parse(working_files()), bee), "digest": _work_of(bee)}
    Use.objects.create(project=project, bee=bee, version=version, licence=version.licence, **came)
    record(project, "bee.reused", bee=bee, hash=version.digest)


def untakeable(draft: Files) -> list[str]:
    """What has come in the way of a design's Bees from BeeHub, since it was handed in."""
    if not wanted_in(draft):
        return []
    return with_reused(with_draft(working_files(), draft), as_offers(taken_in(draft).values()))[1]


def take_out(cell: Cell) -> dict[str, Version]:
    """Removes from a draft that has passed the lines that take a Bee, and gives the versions by their names here."""
    wanted, versions = wanted_in(cell.draft), taken_in(cell.draft)
    cell.draft = {path: text for path, text in cell.draft.items() if path not in wanted}
    return {path.split("/")[1]: versions[name] for path, name in wanted.items()}


def make_own(project: Project, bee: str) -> list[Cell]:
    """Gives a reused Bee the cells that it would have come from, finished, so that it can be mended like any other.

    It does nothing, and gives none, for a Bee that is the project's own.
    """
    if (use := Use.objects.filter(bee=bee, end="").first()) is None:
        return []
    end_use(use, End.OWNED)
    record(project, "bee.owned", bee=bee)
    cells = []
    for kind in (Kind.TESTS, Kind.BEE):
        cell = Cell.objects.filter(kind=kind, subject=bee).first() or Cell(project=project, kind=kind, subject=bee)
        cell.basis, cell.worker, cell.model = use.promise, None, ""
        count_as_done(cell)
        cells.append(cell)
    return cells
