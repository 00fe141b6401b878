"""What an owner decides about a repository cell. Each act names the hash of what they saw."""

from collections.abc import Iterator
from contextlib import contextmanager

from apps.accounts.models import User
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import require_owner
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.repositories.models import RepositoryCell
from apps.repositories.steps import make_steps, rebuild, steps_of
from apps.repositories.turns import UNDER_WAY
from apps.repositories.verified import verify
from apps.review.approvals import already_moved_on

Kind = Decision.Kind
State = RepositoryCell.State

_FROM = {
    Kind.REPOSITORY_APPROVED: [State.PROPOSED],
    Kind.REPOSITORY_ACCEPTED: [State.UNCHECKED],
    Kind.REPOSITORY_RETURNED: [State.UNCHECKED],
    Kind.REPOSITORY_DROPPED: [State.PROPOSED, *UNDER_WAY],
}


@contextmanager
def _deciding(kind: Kind, project: Project, by: User, number: int, seen: str, reason: str) -> Iterator[RepositoryCell]:
    require_owner(by, project)
    with changing(project):
        cell = RepositoryCell.objects.filter(number=number, state__in=_FROM[kind]).first()
        if cell is None or cell.hash != seen:
            raise already_moved_on()
        decide(project, kind, seen, by=by, reason=reason, cell=number)
        yield cell
        cell.save()


def approve_cell(*, project: Project, by: User, number: int, seen_hash: str, reason: str = "") -> None:
    with _deciding(Kind.REPOSITORY_APPROVED, project, by, number, seen_hash, reason) as cell:
        cell.state = State.WAITING
        make_steps(cell)


def accept_unchecked(*, project: Project, by: User, number: int, seen_hash: str, reason: str = "") -> None:
    with _deciding(Kind.REPOSITORY_ACCEPTED, project, by, number, seen_hash, reason) as cell:
        verify(cell, cell.unchecked)


def return_unchecked(*, project: Project, by: User, number: int, seen_hash: str, reason: str) -> None:
    """The Builder reads the reason."""
    with _deciding(Kind.REPOSITORY_RETURNED, project, by, number, seen_hash, reason) as cell:
        cell.state = State.OPEN
        rebuild(cell, note=reason)


def drop_cell(*, project: Project, by: User, number: int, seen_hash: str, reason: str = "") -> None:
    """Its pinned files are forgotten, though cards that have been written keep theirs."""
    with _deciding(Kind.REPOSITORY_DROPPED, project, by, number, seen_hash, reason) as cell:
        cell.state, cell.pins, cell.given, cell.tests, cell.files = State.DROPPED, {}, {}, {}, {}
        for step in steps_of(cell):
            step.draft = {}
            move(step, Cell.Status.DROPPED)
