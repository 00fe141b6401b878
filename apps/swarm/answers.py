"""Takes an answer in: reads it, sees that its author may give it, and queues the gate.

Whole files are kept as the cell's draft whatever else is wrong, so the next answer needs to bring only the rest.
"""

from collections.abc import Callable

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.leases import hold
from apps.cells.models import Answer, Card
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.files import of_kinds
from apps.llm.reader import read_answer
from apps.projects.access import access_work
from apps.projects.changes import Refused, changing, record
from apps.review.independence import require_independence
from apps.review.models import Inspection
from apps.skills.cards import OPENING, is_sample
from apps.swarm.cards import open_cells_of
from apps.swarm.intake import main_path, owns, take
from apps.swarm.pipeline import queue_inspection
from apps.swarm.volunteers import require_hearing
from apps.wording.stored import translated

CORRECTION_OPENING = "Waggle checked your answer, and found this:"


def submit_answer(
    *, card: Card, by: User, text: str, model: str = "", along: Callable[[Answer], None] | None = None
) -> Answer:
    """Raises Refused, having changed nothing, for text that holds no work on this card.

    `along` is called last, under the project's lock. If it raises, nothing is kept.
    """
    project = access_work(by, card.project.slug)
    if OPENING in text[:2000]:
        raise Refused(_("That is the card itself. Paste the card into an AI chat, and paste the chat's reply here."))
    if text.lstrip().startswith(CORRECTION_OPENING):
        raise Refused(_("That is the correction itself. Paste it into the AI chat, and paste the chat's reply here."))
    reading = read_answer(text)
    if not reading.files:
        raise Refused(" ".join(translated(problem.message) for problem in reading.problems[:5]))
    if "plan.json" in reading.files and is_sample(reading.files["plan.json"]):
        raise Refused(_("plan.json is only the card's sample. Ask the AI to plan the app that the owner asked for."))
    with changing(project):
        # They may have been removed while the text was being read.
        access_work(by, project.slug)
        require_hearing(project, by)
        if Inspection.objects.filter(results__isnull=True).exists():
            raise Refused(_("Another answer is still being checked. Hand this in again in a moment."))
        cells = open_cells_of(card)
        named = dict.fromkeys([*reading.files, *(problem.path for problem in reading.problems if problem.path)])
        ignored = [path for path in named if not any(owns(cell, path) for cell in cells)]
        if len(ignored) == len(named):
            message = _("This answer holds %(found)s, but the card asks for %(wanted)s. Paste the reply to this card.")
            wanted = ", ".join(main_path(cell) for cell in cells)
            raise Refused(message % {"found": ", ".join(ignored[:3]), "wanted": wanted})
        files = working_files()
        screen = App.parse(of_kinds(files, "app")).config.get("screen")
        changed = [path for path, text in reading.files.items() if path not in ignored and text != files.get(path)]
        require_independence(project, [path for path in changed if path != f"bees/{screen}/bee.js"], by, model)
        answer = Answer.objects.create(project=project, card=card, by=by, model=model, text=text, ignored=ignored)
        hold(project, cells, by, model)
        queue_inspection(project, [take(cell, reading, files) for cell in cells], answer=answer)
        record(project, "answer.submitted", actor=by, role=card.role, skill=card.skill, model=model)
        if along:
            along(answer)
    return answer


def correction_for(answer: Answer) -> str:
    """The message to paste back into the same chat. Like a card, it is in English."""
    lines = [CORRECTION_OPENING, "", *(f"- {problem}" for problem in answer.problems)]
    if answer.ignored:
        lines.append(f"- These are not files that the card asks for: {', '.join(answer.ignored)}.")
    closing = (
        "Every whole file was kept. Send only those that are missing or must change, each whole, in the same form."
    )
    return "\n".join([*lines, "", closing])
