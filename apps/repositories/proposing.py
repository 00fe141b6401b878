"""A member proposes a cell. Everything that they send is checked here: the server cannot see their repository."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NotRequired, TypedDict

from django.db.models import Max
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats import pins
from apps.formats.text import legible
from apps.git.errors import UnsafePath
from apps.git.paths import check_path
from apps.intake.paths import STATED
from apps.projects.access import Role, part_in
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.repositories.models import RepositoryCell, outlines

State = RepositoryCell.State

MOST_UNFINISHED = 100
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_BRANCH = re.compile(r"[a-z0-9][a-z0-9-]{0,39}")


class Pin(TypedDict):
    """With neither text nor hash, it is a file that an earlier cell of the branch will write."""

    path: str
    blob: NotRequired[str]
    text: NotRequired[str]


def _require_plain(paths: Iterable[str]) -> None:
    for path in paths:
        try:
            check_path(path)
        except UnsafePath as error:
            raise Refused(str(error)) from None
        if pins.is_suite(path) or path != path.strip():
            raise Refused(_("A card cannot hold a file called %(path)s. Leave it out.") % {"path": path})


def _checked_scope(scope: Sequence[str]) -> list[str]:
    if not 0 < len(scope) <= pins.MOST_IN_SCOPE:
        raise Refused(_("Name from 1 to %(most)s files or folders to write.") % {"most": pins.MOST_IN_SCOPE})
    _require_plain(entry.removesuffix("/") for entry in scope)
    for path in STATED.intersection(scope):
        raise Refused(_("A card cannot hold a file called %(path)s. Leave it out.") % {"path": path})
    return sorted(set(scope))


def _checked_pins(reads: Sequence[Pin], commit: str) -> dict[str, str | None]:
    contents = {pin["path"]: pin["text"].encode(errors="replace") for pin in reads if "text" in pin}
    if len(reads) > pins.MOST_PINS or sum(map(len, contents.values())) > pins.MOST_BYTES:
        message = _("A cell may read %(files)s files, of %(size)s KB in all. Split the work into smaller cells.")
        raise Refused(message % {"files": pins.MOST_PINS, "size": pins.MOST_BYTES // 1000})
    _require_plain(paths := [pin["path"] for pin in reads])
    for pin in reads:
        content, words = contents.get(pin["path"]), {"path": pin["path"]}
        if paths.count(pin["path"]) > 1:
            raise Refused(_("%(path)s is pinned twice. Send it once.") % words)
        if pin.get("blob") != (None if content is None else pins.blob_of(content, commit)):
            raise Refused(_("%(path)s does not match its hash. Send its text exactly as it is in the commit.") % words)
    return {path: contents[path].decode() if path in contents else None for path in sorted(paths)}


def _branch_for(cell: RepositoryCell, others: Collection[RepositoryCell]) -> str:
    """One that names no branch follows the unfinished cell whose files it needs, or else has a branch to itself."""
    touched = [*cell.scope, *cell.reads]
    before = [each for each in others if each.state != State.VERIFIED and pins.overlap(each.scope, touched)]
    if before:
        return before[-1].branch
    taken, name = {each.branch for each in others}, f"cell-{cell.number}"
    while name in taken:
        name += "-b"
    return name


def _require_a_place(cell: RepositoryCell, others: Collection[RepositoryCell]) -> None:
    """Only cells of one branch can take turns at a file. On two branches, their commits would conflict."""
    for other in others:
        words = {"number": other.number, "branch": other.branch, "commit": other.commit[:12]}
        if other.branch == cell.branch and other.commit != cell.commit:
            message = _(
                "This belongs on the branch “%(branch)s”, which starts at commit %(commit)s. Pin it there with "
                "--branch %(branch)s, or choose another branch."
            )
            raise Refused(message % words)
        is_rival = other.branch != cell.branch and other.state != State.VERIFIED
        if is_rival and (path := pins.overlap(cell.scope, other.scope)):
            message = _(
                "Cell %(number)s may write %(path)s too, on the branch “%(branch)s”. Put this cell on that branch, "
                "where it will wait its turn, or propose it when that one is finished."
            )
            raise Refused(message % (words | {"path": path}))
    coming = [entry for other in others if other.branch == cell.branch for entry in other.scope]
    for path in (path for path, text in cell.pins.items() if text is None and not pins.in_scope(path, coming)):
        message = _("%(path)s is not in that commit, and no earlier cell of the branch writes it. Check its name.")
        raise Refused(message % {"path": path})


def propose_cell(
    *, project: Project, by: User, goal: str, commit: str, reads: Sequence[Pin], scope: Sequence[str], branch: str = ""
) -> RepositoryCell:
    """`reads` must hold every file of the commit that is in `scope`. Proposing the same again gives the same cell."""
    if not project.repository or part_in(by, project) not in (Role.OWNER, Role.MEMBER):
        raise Http404
    if not _COMMIT.fullmatch(commit):
        raise Refused(_("Give the commit's whole hash, as git rev-parse prints it."))
    if branch and not _BRANCH.fullmatch(branch):
        raise Refused(_("Name the branch with up to 40 small letters, digits and hyphens, such as faster-search."))
    cell = RepositoryCell(project=project, by=by, goal=legible(goal), commit=commit, scope=_checked_scope(scope))
    cell.pins = _checked_pins(reads, commit)
    cell.reads = list(cell.pins)
    with changing(project):
        others = list(outlines().exclude(state=State.DROPPED))
        unfinished = [each for each in others if each.state != State.VERIFIED]
        for each in unfinished:
            is_alike = (each.goal, each.commit, each.scope) == (cell.goal, commit, cell.scope)
            if is_alike and branch in ("", each.branch) and each.pins == cell.pins:
                return each
        if len(unfinished) >= MOST_UNFINISHED:
            message = _("This project has %(most)s unfinished cells. Finish or drop some first.")
            raise Refused(message % {"most": MOST_UNFINISHED})
        cell.number = RepositoryCell.objects.aggregate(last=Max("number", default=0))["last"] + 1
        cell.branch = branch or _branch_for(cell, others)
        _require_a_place(cell, others)
        cell.save()
        record(project, "repository.proposed", actor=by, cell=cell.number, hash=cell.hash)
    return cell
