"""Takes an answer in: reads it, gives each file to the cell that may write it, and queues the gate.

Whole files are kept as the cell's draft whatever else is wrong, so the next answer needs to bring only the rest.
"""

from collections.abc import Callable

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.leases import hold
from apps.cells.lifecycle import move
from apps.cells.models import Answer, Card, Cell
from apps.cells.parts import NEED, SAME, statements, with_draft, working_files, writes
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds, parse_json
from apps.formats.shapes import TEST, TEXT, WORDS, group, list_of, misfits, validator
from apps.llm.reader import Reading, read_answer
from apps.projects.access import access_work
from apps.projects.changes import Refused, changing, record
from apps.projects.text import legible
from apps.review.independence import require_independence
from apps.review.models import Inspection
from apps.review.suites import has_built_bee, suites_for
from apps.skills.cards import OPENING, is_sample
from apps.swarm.cards import open_cells_of
from apps.swarm.pipeline import queue_inspection, whole_job
from apps.swarm.volunteers import require_hearing
from apps.wording import english, in_english
from apps.wording.stored import translated

Kind = Cell.Kind

CORRECTION_OPENING = "Waggle checked your answer, and found this:"

_SHORT = {**WORDS, "maxLength": 2000}
_CASE = TEST | {"required": [*TEST["required"], "bee"], "properties": TEST["properties"] | {"bee": TEXT}}
_STATEMENTS = {
    "objection": validator(group({"reason": _SHORT})),
    "need": validator(group({"files": list_of(_SHORT, 1, 20)})),
    "return": validator(group({"reason": _SHORT})),
    "dispute": validator(group({"test": _SHORT, "reason": _SHORT})),
    "ruling": validator(group({"testIsWrong": {"type": "boolean"}, "reason": _SHORT})),
    "review": validator(
        group({"summary": _SHORT}, {"remarks": list_of(_SHORT, 0, 20), "cases": list_of(_CASE, 0, 20)})
    ),
}
# The files that each stage reads. Later ones may be out of date, and are no fault of an earlier cell.
_STAGE_READS: dict[str, tuple[str, ...]] = {
    Kind.PLAN: ("plan", "example"),
    Kind.DESIGN: ("plan", "example", "app", "honey", "dance", "contract"),
}
_NEEDS: dict[str, str] = {
    Kind.PLAN: "plan.json",
    Kind.DESIGN: "app.json",
    Kind.TESTS: "bees/{}/tests.json",
    Kind.BEE: "bees/{}/bee.js",
    Kind.SCREEN: "bees/{}/bee.js",
    Kind.REPAIR: "app.json",
    Kind.RULING: "ruling.json",
    Kind.REVIEW: "review.json",
}


def _owns(cell: Cell, path: str) -> bool:
    return writes(cell, path) or path in (*statements(cell), SAME)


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
        ignored = [path for path in named if not any(_owns(cell, path) for cell in cells)]
        if len(ignored) == len(named):
            message = _("This answer holds %(found)s, but the card asks for %(wanted)s. Paste the reply to this card.")
            wanted = ", ".join(_NEEDS[cell.kind].format(cell.subject) for cell in cells)
            raise Refused(message % {"found": ", ".join(ignored[:3]), "wanted": wanted})
        files = working_files()
        screen = App.parse(of_kinds(files, "app")).config.get("screen")
        changed = [path for path, text in reading.files.items() if path not in ignored and text != files.get(path)]
        require_independence(project, [path for path in changed if path != f"bees/{screen}/bee.js"], by, model)
        answer = Answer.objects.create(project=project, card=card, by=by, model=model, text=text, ignored=ignored)
        hold(project, cells, by, model)
        queue_inspection(project, [_take(cell, reading, files) for cell in cells], answer=answer)
        record(project, "answer.submitted", actor=by, role=card.role, skill=card.skill, model=model)
        if along:
            along(answer)
    return answer


def _read_statement(kind: str, text: str) -> tuple[Json, list[str]]:
    """Its content, and what is wrong with it. Its words will be shown; a Reviewer's cases are run as written."""
    try:
        content = parse_json(text)
    except ValueError as error:
        return None, [legible(english("This is not valid JSON: %(cause)s. Correct it there.", cause=error))]
    if causes := list(misfits(_STATEMENTS[kind], content)):
        return None, legible(causes)
    return {key: value if key == "cases" else legible(value) for key, value in content.items()}, []


@in_english()
def _take(cell: Cell, reading: Reading, files: Files) -> Json:
    """The cell's job for the gate. One with no `stage` is settled already, by its `problems` or its `statement`."""
    problems = [each.message for each in reading.problems if each.path is None or _owns(cell, each.path)]
    job: Json = {"cell": cell.id, "basis": cell.basis, "problems": problems}
    brought = {path: text for path, text in reading.files.items() if writes(cell, path)}
    cell.draft = cell.draft | brought
    move(cell, Cell.Status.CHECKING)
    for path, kind in statements(cell).items():
        # On a card for several cells, one that has been answered is not the one that needs more.
        if path in reading.files and not (path == NEED and brought):
            content, causes = _read_statement(kind, reading.files[path])
            problems += [f"{path}: {cause}" for cause in causes]
            job["statement"] = {"kind": kind, "content": content}
            if kind == "review" and not problems:
                job |= {"stage": "review", "files": files, "cases": content.get("cases", [])}
            return job
    candidate, needed = with_draft(files, cell.draft), _NEEDS[cell.kind].format(cell.subject)
    # A cell that has its files already, and is sent none, is checked on those.
    if not problems and needed not in candidate:
        problems.append(english("%(path)s is missing. Write it, under exactly that path.", path=needed))
    if problems:
        return job
    if cell.kind == Kind.REPAIR:
        return job | whole_job(candidate)
    reads = of_kinds(candidate, *_STAGE_READS[cell.kind]) if cell.kind in _STAGE_READS else candidate
    # Which tests are hidden depends on the suite, which a Tester's answer changes.
    known = {"suites": suites_for(App.parse(candidate)), "built": has_built_bee(cell)}
    return job | known | {"stage": cell.kind, "subject": cell.subject, "files": reads}


def correction_for(answer: Answer) -> str:
    """The message to paste back into the same chat. Like a card, it is in English."""
    lines = [CORRECTION_OPENING, "", *(f"- {problem}" for problem in answer.problems)]
    if answer.ignored:
        lines.append(f"- These are not files that the card asks for: {', '.join(answer.ignored)}.")
    closing = (
        "Every whole file was kept. Send only those that are missing or must change, each whole, in the same form."
    )
    return "\n".join([*lines, "", closing])
