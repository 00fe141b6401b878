"""A project's repository cells, for its pages and the API. The project must be in scope.

Outsiders see no cell that the owner has not approved. Only the team sees what is in files, and what a Reviewer said.
"""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.cells.models import Cell
from apps.formats import pins
from apps.formats.files import Json
from apps.formats.text import legible
from apps.projects.access import TEAM
from apps.repositories.differences import difference
from apps.repositories.models import RepositoryCell, outlines
from apps.repositories.turns import UNDER_WAY, ahead_of

State = RepositoryCell.State

_DECIDED_AT_ONCE = 5
_TONES = {"+": "added", "-": "removed", "@": "gap"}


def cells_for(part: str) -> QuerySet[RepositoryCell]:
    """The newest first. `part` is the reader's role in the project, or nothing."""
    cells = outlines().select_related("by").order_by("-number")
    return cells if part in TEAM else cells.exclude(state__in=[State.PROPOSED, State.DROPPED])


def sentence(cell: RepositoryCell) -> str:
    """What the owner approves, beside its goal."""
    said = ngettext(
        "On the branch “%(branch)s”, from commit %(commit)s, it reads %(count)s file and may write only %(scope)s.",
        "On the branch “%(branch)s”, from commit %(commit)s, it reads %(count)s files and may write only %(scope)s.",
        count := len(cell.reads),
    )
    scope = [_("files in %(folder)s") % {"folder": each} if each.endswith("/") else each for each in cell.scope]
    return said % {"branch": cell.branch, "commit": cell.commit[:12], "count": count, "scope": ", ".join(scope)}


def described(cells: Iterable[RepositoryCell]) -> list[Json]:
    # The second is read only if a cell waits, and then once.
    cells, under_way = list(cells), outlines().filter(state__in=UNDER_WAY)
    steps = Cell.objects.filter(kind__in=pins.KINDS, subject__in=[str(cell.number) for cell in cells])
    listed = list(steps.only("kind", "subject", "status"))
    return [
        {
            "cell": cell,
            "sentence": sentence(cell),
            "steps": [step for step in listed if step.subject == str(cell.number)],
            "waits_for": [each.number for each in ahead_of(cell, under_way)] if cell.state == State.WAITING else [],
        }
        for cell in cells
    ]


def _conflicts(cell: RepositoryCell) -> Iterator[str]:
    """With other branches' verified cells, whose changes its commit does not hold."""
    if cell.state != State.PROPOSED:
        return
    blobs = {path: pins.blob_of(text.encode(), cell.commit) for path, text in cell.pins.items() if text is not None}
    for other in outlines().filter(state=State.VERIFIED).exclude(branch=cell.branch):
        facts: Json = other.facts
        changed = [path for path in (*facts["files"], *facts["deletions"]) if pins.in_scope(path, cell.scope)]
        if stale := [path for path in changed if facts["reads"].get(path) == blobs.get(path)]:
            message = _(
                "Cell %(number)s changed %(path)s on the branch “%(branch)s”, and this commit does not hold that "
                "change. Their pull requests may conflict."
            )
            yield message % {"number": other.number, "path": stale[0], "branch": other.branch}


def _change(cell: RepositoryCell, path: str) -> Json:
    lines = [{"text": legible(line), "tone": _TONES.get(line[:1], "")} for line in difference(cell, path)]
    kind = "deleted" if cell.files[path] is None else "changed" if path in cell.given else "new"
    return {"path": path, "kind": kind, "is_unchecked": path in cell.unchecked, "lines": lines}


def _within(cell: RepositoryCell) -> Json:
    changes = [_change(cell, path) for path in cell.files]
    return {"changes": changes, "review": cell.review, "conflicts": list(_conflicts(cell))}


def described_whole(number: int, part: str) -> Json:
    """None if they may not see it."""
    if not (cell := cells_for(part).defer(None).filter(number=number).first()):
        return None
    (said,) = described([cell])
    return said | (_within(cell) if part in TEAM else {"changes": [], "review": None, "conflicts": []})


def for_the_owner() -> list[Json]:
    """The first few that wait for a decision."""
    waiting = RepositoryCell.objects.select_related("by").filter(state__in=[State.PROPOSED, State.UNCHECKED])
    return [said | _within(said["cell"]) for said in described(waiting[:_DECIDED_AT_ONCE])]
