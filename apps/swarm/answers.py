"""Takes an answer in: reads it, sees that its author may give it, and queues the gate.

Whole files are kept as the cell's draft whatever else is wrong, so the next answer needs to bring only the rest.
Answers to different cells are checked side by side, and each person has one at a time in a project.
"""

from collections.abc import Callable

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.deals import note_shown
from apps.cells.leases import TO_CORRECT, hold, lease, renewed_until
from apps.cells.models import Answer, Card, Cell, Deal
from apps.cells.parts import files_for
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.gate.job import Job
from apps.intake.corrections import CORRECTION_OPENING, correction, named_in, unasked_in
from apps.intake.paths import NOTES, main_path
from apps.llm.reader import Reading, read_answer
from apps.projects.access import access_work, part_in
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Membership, Project
from apps.repositories.steps import require_independent
from apps.review.independence import require_independence, seen_by
from apps.skills.cards import OPENING, is_sample
from apps.swarm.attempts import attempt_at, kept_apart
from apps.swarm.cards import cells_left_to, is_being_checked
from apps.swarm.intake import take
from apps.swarm.needs import queue_inspection
from apps.swarm.volunteers import dealt_among, require_hearing
from apps.wording.stored import translated


def submit_answer(
    *, card: Card, by: User, text: str, model: str = "", along: Callable[[Answer], None] | None = None
) -> Answer:
    """Raises Refused, having changed nothing, for text that holds no work on this card.

    `along` is called last, under the project's lock. If it raises, nothing is kept.
    """
    if OPENING in text[:2000]:
        raise Refused(_("That is the card itself. Paste the card into an AI chat, and paste the chat's reply here."))
    if text.lstrip().startswith(CORRECTION_OPENING):
        raise Refused(_("That is the correction itself. Paste it into the AI chat, and paste the chat's reply here."))
    project, reading = card.project, read_answer(text)
    if not reading.files:
        raise Refused(" ".join(translated(problem.message) for problem in reading.problems[:5]))
    if "plan.json" in reading.files and is_sample(reading.files["plan.json"]):
        raise Refused(_("plan.json is only the card's sample. Ask the AI to plan the app that the owner asked for."))
    with changing(project):
        project = access_work(by, project.slug)
        part = part_in(by, project)
        cells, deals = answerable(card, by, part, project)
        unasked = unasked_in(reading, cells)
        ignored = [path for path in unasked if path != NOTES]
        if unasked == named_in(reading):
            message = _("This answer holds %(found)s, but the card asks for %(wanted)s. Paste the reply to this card.")
            wanted = ", ".join(main_path(cell) for cell in cells)
            raise Refused(message % {"found": ", ".join(unasked[:3]), "wanted": wanted})
        files = files_for(cells)
        screen = App.parse(of_kinds(files, "app")).config.get("screen")
        changed = [path for path, text in reading.files.items() if path not in unasked and text != files.get(path)]
        require_independence(project, [path for path in changed if path != f"bees/{screen}/bee.js"], by, model)
        require_independent(project, cells, by, model)
        answer = Answer.objects.create(project=project, card=card, by=by, model=model, text=text, ignored=ignored)
        if deals:
            jobs = _take_apart(project, deals, reading, files, by, model)
        else:
            hold(project, cells, by, model)
            note_shown(cells, by)
            jobs = [take(cell, reading, files) for cell in cells]
        queue_inspection(project, jobs, answer=answer)
        facts = {"role": card.role, "skill": card.skill, "model": model, **_doubling(project, cells, by, part)}
        record(project, "answer.submitted", actor=by, **facts)
        if along:
            along(answer)
    return answer


def answerable(card: Card, by: User, part: str, project: Project) -> tuple[list[Cell], dict[Cell, Deal]]:
    """The cells that they may answer now, and a volunteer's deal for each. Raises Refused if there are none."""
    if is_being_checked(by):
        raise Refused(_("Your last answer is still being checked. Hand this in again in a moment."))
    cells = cells_left_to(by, part, project, card)
    if part != Membership.Role.VOLUNTEER:
        return cells, {}
    require_hearing(project, by)
    deals = dealt_among(cells, by)
    return list(deals), deals


def _take_apart(
    project: Project, deals: dict[Cell, Deal], reading: Reading, files: Files, by: User, model: str
) -> list[Job]:
    """A volunteer's draft travels with the job, and reaches the cell only if it passes."""
    lease(project, deals, by, model, max(renewed_until(deals.values()), timezone.now() + TO_CORRECT))
    jobs = []
    for cell, deal in deals.items():
        with kept_apart(cell, deal.attempt):
            jobs.append(take(cell, reading, files) | {"attempt": attempt_at(cell)})
    return jobs


def _doubling(project: Project, cells: list[Cell], by: User, part: str) -> dict[str, Json]:
    """The owner of a public project may take a second role on a Bee, but not unseen."""
    if not project.is_listed or part != Membership.Role.OWNER:
        return {}
    seen = seen_by(by)
    roles = {role.value for cell in cells for role in seen.other_roles(cell)}
    return {"also": sorted(roles)} if roles else {}


def correction_for(answer: Answer) -> str:
    return correction(answer.problems, answer.ignored)
