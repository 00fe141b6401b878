"""Gives each file of an answer to the cell that may write it, and makes that cell's job for the gate."""

from apps.beehub.artifacts import digest
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.cells.parts import NEED, SAME, statements, with_draft, writes
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds, parse_json
from apps.formats.shapes import TEST, TEXT, WORDS, group, list_of, misfits, validator
from apps.llm.reader import Reading
from apps.projects.text import legible
from apps.review.suites import has_built_bee, suites_for
from apps.swarm.pipeline import whole_job
from apps.wording import english, in_english

Kind = Cell.Kind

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


def owns(cell: Cell, path: str) -> bool:
    return writes(cell, path) or path in (*statements(cell), SAME)


def main_path(cell: Cell) -> str:
    return _NEEDS[cell.kind].format(cell.subject)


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
def take(cell: Cell, reading: Reading, files: Files) -> Json:
    """The cell's job for the gate. One with no `stage` is settled already, by its `problems` or its `statement`."""
    problems = [each.message for each in reading.problems if each.path is None or owns(cell, each.path)]
    job: Json = {"cell": cell.id, "basis": cell.basis, "problems": problems}
    brought = {path: text for path, text in reading.files.items() if writes(cell, path)}
    cell.draft = cell.draft | brought
    job["draft"] = digest(cell.draft)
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
    candidate, needed = with_draft(files, cell.draft), main_path(cell)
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
