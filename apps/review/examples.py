"""An owner rewords, adds or removes an example. Sentences that Waggle can read need no AI; others go to the Scout."""

import json

from django.utils.text import slugify
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import BY_HAND, Provenance
from apps.cells.models import Cell
from apps.cells.parts import adopt, working_files
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.formats.scripts import NotUnderstood, read_script
from apps.gate.stages import check_plan
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.intake.paths import REMOVAL, with_draft
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.review.approvals import already_moved_on, correct_plan
from apps.review.plans import is_approved, keep_approved, plan_hash


def _plan_as_seen(seen_hash: str) -> tuple[Cell, Files]:
    cell, files = Cell.objects.filter(kind=Cell.Kind.PLAN, status=Cell.Status.DONE).first(), working_files()
    if cell is None or plan_hash(cell, files) != seen_hash:
        raise already_moved_on()
    return cell, files


def _put(cell: Cell, files: Files, name: str, content: Json, by: User) -> None:
    """What the owner writes themselves needs no second approval, and approves nothing else."""
    draft = {f"examples/{name}.json": json.dumps(content, ensure_ascii=False, indent=1)}
    if problems := check_plan(App.parse(of_kinds(with_draft(files, draft), "plan", "example"))):
        raise Refused(" ".join(check.message.removeprefix(f"{check.target}: ") for check in problems[:3]))
    was_approved = is_approved(cell, files)
    adopt(cell.project, draft, Provenance(by, BY_HAND))
    if was_approved:
        keep_approved(cell, working_files())


def write_example(
    *, project: Project, by: User, name: str, script: str, seen_hash: str, reason: str = ""
) -> str | None:
    """With no name, it is a new one. Returns the line that was not understood, if the Scout had to be asked."""
    require_owner(by, project)
    with changing(project):
        cell, files = _plan_as_seen(seen_hash)
        examples = App.parse(of_kinds(files, "example")).all("example")
        if name and name not in examples:
            raise already_moved_on()
        try:
            example = read_script(script, examples.get(name))
        except NotUnderstood as unread:
            task = f"Reword the example “{examples[name]['title']}” to say" if name else "Add an example that says"
            correct_plan(project=project, by=by, words=f"{task}:\n{script}")
            return str(unread)
        stem = slugify(example["title"])[:40] or "example"
        name = name or next(each for n in range(len(examples) + 1) if (each := f"{stem}-{n + 1}") not in examples)
        decide(project, Decision.Kind.EXAMPLE_WRITTEN, name, by=by, reason=with_detail(reason, script))
        _put(cell, files, name, example, by)
    return None


def remove_example(*, project: Project, by: User, name: str, seen_hash: str, reason: str = "") -> None:
    require_owner(by, project)
    with changing(project):
        cell, files = _plan_as_seen(seen_hash)
        if f"examples/{name}.json" not in files:
            raise already_moved_on()
        if len(of_kinds(files, "example")) == 1:
            raise Refused(_("That is the only example, and without one nothing would be checked. Add another first."))
        decide(project, Decision.Kind.EXAMPLE_REMOVED, name, by=by, reason=reason)
        _put(cell, files, name, REMOVAL, by)
