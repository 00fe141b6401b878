"""Gives each file of an answer to the cell that may write it, and makes that cell's job for the gate."""

from dataclasses import asdict

from apps.beehub.artifacts import digest
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.cells.parts import NEED, SAME, paths_read_by, statements, with_draft, writes
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds, parse_json
from apps.formats.shapes import CALL, WORDS, group, list_of, misfits, validator
from apps.formats.splits import SPLIT
from apps.goals.designs import drafted_design, trespasses
from apps.goals.sequence import lost_examples, may_split_instead
from apps.goals.splits import parent_of
from apps.llm.reader import Reading
from apps.projects.text import legible
from apps.review.suites import has_built_bee, suites_for
from apps.swarm.pipeline import whole_job
from apps.wording import english, in_english

Kind = Cell.Kind

_SHORT = {**WORDS, "maxLength": 2000}
_STATEMENTS = {
    "objection": validator(group({"reason": _SHORT})),
    "need": validator(group({"files": list_of(_SHORT, 1, 20)})),
    "return": validator(group({"reason": _SHORT})),
    "dispute": validator(group({"test": _SHORT, "reason": _SHORT})),
    "ruling": validator(group({"testIsWrong": {"type": "boolean"}, "reason": _SHORT})),
    "review": validator(group({"summary": _SHORT}, {"remarks": list_of(_SHORT, 0, 20), "cases": list_of(CALL, 0, 20)})),
}
# The files that each stage reads. Later ones may be out of date, and are no fault of an earlier cell.
_STAGE_READS: dict[str, tuple[str, ...]] = {
    Kind.PLAN: ("plan", "example"),
    Kind.DESIGN: ("plan", "example", "app", "honey", "dance", "contract"),
}
_NEEDS: dict[str, str] = {
    Kind.PLAN: "plan.json",
    Kind.SPLIT: SPLIT,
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
    if cell.kind == Kind.DESIGN and cell.reads is not None:
        return "bees/<Name>Bee/contract.json"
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


def _is_an_example(cell: Cell, description: str, files: Files) -> bool:
    calls = App.parse(of_kinds(files, "call")).calls_to(cell.subject)
    return any(legible(call["description"]) == description for call in calls)


def _own_share(cell: Cell, files: Files) -> Files:
    """A card may be for several cells, and each one's job holds only what that one needs."""
    return {path: files[path] for path in sorted(paths_read_by(cell)) if path in files}


def _overreach(cell: Cell, files: Files) -> list[str]:
    """What the draft may not do, whatever the gate would say of it. The files at fault are taken out of it."""
    if cell.kind == Kind.DESIGN and cell.reads is not None:
        return list(trespasses(cell))
    if cell.kind != Kind.PLAN:
        return []
    if SPLIT in cell.draft and ("plan.json" in cell.draft or not may_split_instead()):
        del cell.draft[SPLIT]
        return [english("split.json is not wanted beside a plan, or once building has begun. Write the plan.")]
    lost = lost_examples(files, with_draft(files, cell.draft))
    cell.draft = {path: text for path, text in cell.draft.items() if path not in lost}
    return [
        english(
            "%(path)s: This example comes with the feature, so it stays as it was. Plan to make it true.", path=path
        )
        for path in lost
    ]


def _split_job(cell: Cell, job: Json) -> Json:
    draft = with_draft({}, cell.draft)
    if not job["problems"] and SPLIT not in draft:
        job["problems"].append(english("%(path)s is missing. Write it, under exactly that path.", path=SPLIT))
    return job if job["problems"] else job | {"stage": "split", "files": draft, "parent": asdict(parent_of(cell))}


def take(cell: Cell, reading: Reading, files: Files) -> Json:
    job = job_for(cell, reading, files)
    move(cell, Cell.Status.CHECKING)
    return job


@in_english()
def job_for(cell: Cell, reading: Reading, files: Files) -> Json:
    """The cell's job for the gate. One with no `stage` is settled already, by its `problems` or its `statement`.

    It changes the cell's draft, in memory only.
    """
    files = files if cell.reads is None else _own_share(cell, files)
    problems = [each.message for each in reading.problems if each.path is None or owns(cell, each.path)]
    job: Json = {"cell": cell.id, "basis": cell.basis, "problems": problems}
    brought = {path: text for path, text in reading.files.items() if writes(cell, path)}
    if (
        cell.kind == Kind.PLAN
        and (SPLIT in brought or "plan.json" in brought)
        and (SPLIT in brought) != (SPLIT in cell.draft)
    ):
        # The Scout has changed its mind about whether to split.
        cell.draft = {}
    cell.draft = cell.draft | brought
    problems += _overreach(cell, files)
    job["draft"] = digest(cell.draft)
    for path, kind in statements(cell).items():
        # On a card for several cells, one that has been answered is not the one that needs more.
        if path in reading.files and not (path == NEED and brought):
            content, causes = _read_statement(kind, reading.files[path])
            problems += [f"{path}: {cause}" for cause in causes]
            if kind == "dispute" and content and _is_an_example(cell, content["test"], files):
                # No Reviewer may overrule an example, so only the owner can hear this.
                kind, content = "objection", {"reason": f"“{content['test']}”: {content['reason']}"}
            job["statement"] = {"kind": kind, "content": content}
            if kind == "review" and not problems:
                job |= {"stage": "review", "files": files, "cases": content.get("cases", [])}
            return job
    if cell.kind == Kind.SPLIT or SPLIT in cell.draft:
        return _split_job(cell, job)
    if cell.kind == Kind.DESIGN and cell.reads is not None:
        return job if problems else job | {"stage": "design", "files": drafted_design(cell)}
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
    known = {"suites": suites_for(App.parse(candidate)), "built": cell.kind == Kind.TESTS and has_built_bee(cell)}
    return job | known | {"stage": cell.kind, "subject": cell.subject, "files": reads}
