"""What an owner decides while an app is being built. Each act names the hash or the state that they saw."""

import json

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import BY_HAND, Provenance
from apps.cells.lifecycle import finish, reopen
from apps.cells.models import Cell
from apps.cells.parts import adopt, files_for, working_files
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.formats.text import legible
from apps.gate.results import asking
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.intake.paths import REMOVAL
from apps.projects.access import listed, require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.review.disputes import pending_disputes, settle
from apps.review.models import Golden
from apps.review.plans import is_approved, keep_approved, last_approved, plan_hash
from apps.review.queue import interrupted_inspection
from apps.review.suites import has_built_bee, named_in, suite_hash


def already_moved_on() -> Refused:
    return Refused(_("That has changed since you opened the page. Look at it again."))


def approve_plan(*, project: Project, by: User, approved_hash: str, reason: str = "") -> None:
    require_owner(by, project)
    with changing(project):
        cell, files = Cell.objects.filter(kind=Cell.Kind.PLAN).first(), working_files()
        if cell is None or cell.status != Cell.Status.DONE or plan_hash(cell, files) != approved_hash:
            raise already_moved_on()
        if not is_approved(cell, files):
            decide(project, Decision.Kind.PLAN_APPROVED, approved_hash, by=by, reason=reason)
            record(project, "plan.adopted", listed=listed().filter(id=project.id).exists())
            keep_approved(cell, files)
            name = App.parse(of_kinds(files, "plan")).plan["name"]
            Project.objects.filter(id=project.id).update(name=legible(name))


def correct_plan(*, project: Project, by: User, words: str) -> None:
    """Send the plan back to the Scout. A live app stays as it is until the result is published."""
    require_owner(by, project)
    with changing(project):
        cell = Cell.objects.filter(kind=Cell.Kind.PLAN).first()
        if project.is_library:
            raise Refused(_("A library has no plan. Choose one of its features, and ask for the change there."))
        if cell is None:
            raise Refused(_("This app was imported. Change its folder, and import it again."))
        decide(project, Decision.Kind.PLAN_CORRECTED, plan_hash(cell, working_files()), by=by, reason=words)
        # What they ask for now may well be a change to what they insisted on before.
        Golden.objects.update(binding=False)
        reopen(cell, words)


def restore_plan(project: Project, earlier: Files, provenance: Provenance) -> None:
    """These files take the place of the plan and its examples. Call it inside `changing`."""
    files = of_kinds(working_files(), "plan", "example")
    restored = {**dict.fromkeys(files, json.dumps(REMOVAL)), **earlier}
    adopt(project, {path: text for path, text in restored.items() if text != files.get(path)}, provenance)


def withdraw_change(*, project: Project, by: User, reason: str = "") -> None:
    """Go back to the plan and examples that were last approved."""
    require_owner(by, project)
    with changing(project):
        cell, files, approved = Cell.objects.filter(kind=Cell.Kind.PLAN).first(), working_files(), last_approved()
        if cell is None or approved is None or is_approved(cell, files) or cell.status == Cell.Status.CHECKING:
            raise already_moved_on()
        decide(project, Decision.Kind.CHANGE_WITHDRAWN, approved.hash, by=by, reason=reason)
        restore_plan(project, approved.files, Provenance(by, BY_HAND))
        cell.notes = cell.notes[: approved.requests]
        finish(cell)


def ask_for_examples(*, project: Project, by: User, gaps: list[str], reason: str = "") -> None:
    """The design and the code stay as they are, unless the Scout changes the plan or a new example fails."""
    require_owner(by, project)
    with changing(project):
        cell = Cell.objects.filter(kind=Cell.Kind.PLAN, status=Cell.Status.DONE).first()
        if cell is None or not gaps:
            raise already_moved_on()
        decide(project, Decision.Kind.EXAMPLES_WANTED, plan_hash(cell, working_files()), by=by, reason=reason)
        task = "The app is built. Add examples that close these gaps, with the same labels and texts. Leave plan.json."
        cell.feedback = [task, *gaps]
        reopen(cell)


def return_tests(*, project: Project, by: User, bee: str, words: str, questions: list[Json]) -> None:
    """Send a finished suite back to its Tester. The Bee is rewritten only if it fails the new one."""
    require_owner(by, project)
    with changing(project):
        cell = Cell.objects.filter(kind=Cell.Kind.TESTS, subject=bee, status=Cell.Status.DONE).first()
        if cell is None:
            raise already_moved_on()
        if not words and not questions:
            raise Refused(_("Say what the tests should check first."))
        decide(project, Decision.Kind.TESTS_RETURNED, bee, by=by, reason=words)
        cell.feedback = [asking(questions)] if questions else []
        reopen(cell, words)


def accept_tests(*, project: Project, by: User, cell_id: int, reason: str = "") -> None:
    """Go on with a suite that notices too few mutants. That holds until it or its Bee changes."""
    require_owner(by, project)
    with changing(project):
        cell = Cell.objects.filter(id=cell_id, status=Cell.Status.STUCK).first()
        if cell is None or not has_built_bee(cell):
            raise already_moved_on()
        decide(project, Decision.Kind.TESTS_ACCEPTED, suite_hash(files_for([cell]), cell.subject), by=by, reason=reason)
        finish(cell)


def send_back(*, project: Project, by: User, cell_id: int, to: str, advice: str) -> None:
    """Free a stuck cell. `to` is the kind of cell that should try again: its own, its tests, or the design."""
    require_owner(by, project)
    with changing(project):
        cell = Cell.objects.filter(id=cell_id, status=Cell.Status.STUCK).first()
        if cell is None or to not in ways_back(cell):
            raise already_moved_on()
        decide(project, Decision.Kind.CELL_REOPENED, f"{to} {cell.subject}".strip(), by=by, reason=advice)
        if to == cell.kind:
            reopen(cell, advice)
            return
        earlier = Cell.objects.get(kind=to, subject=cell.subject if to == Cell.Kind.TESTS else cell.feature)
        found = [*(cell.notes if cell.kind == Cell.Kind.REPAIR else []), *cell.feedback]
        if to == Cell.Kind.TESTS:
            found = named_in("\n".join(cell.feedback), files_for([cell]), cell.subject)
        reopen(earlier, "\n".join([f"Later work on {cell.subject or 'the app'} keeps failing. {advice}", *found]))
        cell.feedback = [] if to == Cell.Kind.TESTS else cell.feedback
        reopen(cell)


def ways_back(cell: Cell) -> list[str]:
    Kind = Cell.Kind
    earlier: dict[str, list[str]] = {
        Kind.TESTS: [Kind.DESIGN],
        Kind.BEE: [Kind.TESTS, Kind.DESIGN],
        Kind.SCREEN: [Kind.DESIGN],
        Kind.REPAIR: [Kind.DESIGN],
    }
    if cell.kind == Kind.REPO_CODE and Cell.objects.filter(kind=Kind.REPO_TESTS, subject=cell.subject).exists():
        return [cell.kind, Kind.REPO_TESTS]
    return [cell.kind, *earlier.get(cell.kind, [])]


def rule_on_dispute(*, project: Project, by: User, dispute_id: int, test_is_wrong: bool, reason: str) -> None:
    require_owner(by, project)
    with changing(project):
        dispute = next((each for each in pending_disputes() if each.id == dispute_id), None)
        if dispute is None:
            raise already_moved_on()
        decide(project, Decision.Kind.DISPUTE_RULED, dispute.cell.subject, by=by, reason=reason)
        settle(dispute, test_is_wrong=test_is_wrong, reason=reason)


def check_again(*, project: Project, by: User, reason: str = "") -> None:
    """Forget an inspection of the whole app that Waggle could not finish, so that the pipeline queues another."""
    require_owner(by, project)
    with changing(project):
        inspection = interrupted_inspection()
        if inspection is None or project.is_library:
            raise already_moved_on()
        inspection.delete()
        decide(project, Decision.Kind.CHECK_WANTED, "", by=by, reason=reason)
