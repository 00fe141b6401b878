"""Gives each file of an answer to the cell that may write it, and makes that cell's job for the gate."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from apps.formats import pins
from apps.formats.app import App
from apps.formats.evolution import types_named
from apps.formats.files import Files, Json, of_kinds, parse_json
from apps.formats.schemas import WORDS, group, list_of
from apps.formats.shapes import CALL, misfits, validator
from apps.formats.splits import SPLIT
from apps.formats.text import legible
from apps.gate.job import Job
from apps.intake.changes import changes_in, faults_in, refusals
from apps.intake.paths import NEED, main_path, owns, statements, with_draft, writes
from apps.intake.reuse import Offers, with_reused
from apps.llm.reader import Reading
from apps.wording import english

Library = Callable[[Collection[str]], Files]
"""Gives those of these paths that a library has."""

_SHORT = {**WORDS, "maxLength": 2000}
_STATEMENTS = {
    "objection": validator(group({"reason": _SHORT})),
    "need": validator(group({"files": list_of(_SHORT, 1, 20)})),
    "return": validator(group({"reason": _SHORT})),
    "untestable": validator(group({"reason": _SHORT})),
    "opinion": validator(group({"summary": _SHORT}, {"remarks": list_of(_SHORT, 0, 20)})),
    "unfit": validator(group({"bee": _SHORT, "reason": _SHORT})),
    "dispute": validator(group({"test": _SHORT, "reason": _SHORT})),
    "skill": validator(group({"description": {**WORDS, "maxLength": 1024}, "points": list_of(_SHORT, 3, 20)})),
    "ruling": validator(group({"testIsWrong": {"type": "boolean"}, "reason": _SHORT})),
    "review": validator(group({"summary": _SHORT}, {"remarks": list_of(_SHORT, 0, 20), "cases": list_of(CALL, 0, 20)})),
}
# The files that each stage reads. Later ones may be out of date, and are no fault of an earlier cell.
_STAGE_READS: dict[str, tuple[str, ...]] = {
    "plan": ("plan", "example"),
    "design": ("plan", "example", "app", "honey", "dance", "contract"),
}


@dataclass
class Slot:
    """An open cell, with all that is needed to read an answer to it."""

    kind: str
    subject: str
    reads: list[str] | None
    draft: dict[str, str]
    files: dict[str, str]
    may_split: bool = False
    """Whether a plan's Scout may answer with a split."""
    fixed: list[str] = field(default_factory=list)
    """The paths of examples that come with the feature, which only the owner may reword or remove.

    In a repository, the Builder's scope.
    """
    splitting: Json = None
    """For a split, the fields of its `Parent`."""
    offers: Offers = field(default_factory=dict)
    """For an app's design, Bees that it may take from BeeHub."""
    scope: list[str] = field(default_factory=list)

    @property
    def designs_a_feature(self) -> bool:
        return self.kind == "design" and self.reads is not None


def with_types(files: Files, library: Library) -> dict[str, str]:
    """These files, and the library's Honey types that they name, directly or not."""
    found, sought = dict(files), set[str]()
    while lacking := {f"honey/{name}.json" for name in types_named(App.parse(found))} - found.keys() - sought:
        found |= library(lacking)
        sought |= lacking
    return found


def take_in(slot: Slot, reading: Reading) -> list[str]:
    """Adds the answer's files to the draft, and gives what is wrong with them, whatever the gate would say."""
    problems = [each.message for each in reading.problems if each.path is None or owns(slot, each.path)]
    brought = {path: text for path, text in reading.files.items() if writes(slot, path)}
    if slot.kind in pins.KINDS:
        refused = refusals(slot, reading, slot.files, slot.draft)
        slot.draft = slot.draft | {path: text for path, text in brought.items() if path not in refused}
        return problems + list(refused.values())
    if (
        slot.kind == "plan"
        and (SPLIT in brought or "plan.json" in brought)
        and (SPLIT in brought) != (SPLIT in slot.draft)
    ):
        # The Scout has changed its mind about whether to split.
        slot.draft = {}
    slot.draft = slot.draft | brought
    return problems + (_overreach(slot) if slot.kind == "plan" else [])


def _overreach(slot: Slot) -> list[str]:
    """The files at fault are taken out of the draft."""
    if SPLIT in slot.draft and ("plan.json" in slot.draft or not slot.may_split):
        del slot.draft[SPLIT]
        return [english("split.json is not wanted beside a plan, or once building has begun. Write the plan.")]
    before, after = slot.files, with_draft(slot.files, slot.draft)
    kept = [path for path in slot.fixed if path in before]
    lost = [path for path in kept if App.parse({path: before[path]}) != App.parse({path: after.get(path, "")})]
    slot.draft = {path: text for path, text in slot.draft.items() if path not in lost}
    return [
        english(
            "%(path)s: This example comes with the feature, so it stays as it was. Plan to make it true.", path=path
        )
        for path in lost
    ]


def _read_statement(kind: str, text: str) -> tuple[Json, list[str]]:
    """Its content, and what is wrong with it. Its words will be shown; a Reviewer's cases are run as written."""
    try:
        content = parse_json(text)
    except ValueError as error:
        return None, [legible(english("This is not valid JSON: %(cause)s. Correct it there.", cause=error))]
    if causes := list(misfits(_STATEMENTS[kind], content)):
        return None, legible(causes)
    return {key: value if key == "cases" else legible(value) for key, value in content.items()}, []


def _is_an_example(slot: Slot, description: str) -> bool:
    calls = App.parse(of_kinds(slot.files, "call")).calls_to(slot.subject)
    return any(legible(call["description"]) == description for call in calls)


def _statement_job(slot: Slot, path: str, text: str, problems: list[str]) -> Job:
    kind = statements(slot)[path]
    content, causes = _read_statement(kind, text)
    if kind == "dispute" and content and _is_an_example(slot, content["test"]):
        # No Reviewer may overrule an example, so only the owner can hear this.
        kind, content = "objection", {"reason": f"“{content['test']}”: {content['reason']}"}
    problems = problems + [f"{path}: {cause}" for cause in causes]
    job: Job = {"problems": problems, "statement": {"kind": kind, "content": content}}
    if kind == "review" and not problems:
        job |= {"stage": "review", "files": slot.files, "cases": content.get("cases", [])}
    if kind == "opinion" and not problems:
        job |= {"stage": slot.kind, "files": with_draft(slot.files, slot.draft)}
    return job


def _repository_job(slot: Slot) -> Job:
    files = with_draft(slot.files, slot.draft)
    if slot.kind == pins.CODE:
        problems = faults_in(changes_in(slot.draft, slot.files))
    else:
        wanted = [main_path(slot)] if slot.kind == pins.REVIEW else sorted({*slot.scope} - files.keys())
        problems = [english("%(path)s is missing. Write it, under exactly that path.", path=path) for path in wanted]
    if problems:
        return {"problems": problems}
    return {"problems": [], "stage": slot.kind, "files": files, "scope": slot.fixed}


def job_of(slot: Slot, reading: Reading, problems: list[str], library: Library) -> Job:
    """After `take_in`, whose `problems` these are. It lacks `suites` and `earlier`, which are the caller's to add."""
    has_brought = any(writes(slot, path) for path in reading.files)
    for path in statements(slot):
        # On a card for several cells, one that has been answered is not the one that needs more.
        if path in reading.files and not (path == NEED and has_brought):
            return _statement_job(slot, path, reading.files[path], problems)
    if problems:
        return {"problems": problems}
    if slot.kind in pins.KINDS:
        return _repository_job(slot)
    is_split = slot.kind == "split" or SPLIT in slot.draft
    candidate = with_draft({} if is_split else slot.files, slot.draft)
    if slot.designs_a_feature:
        return {"problems": [], "stage": "design", "files": with_types(candidate, library)}
    if slot.kind == "design":
        candidate, problems = with_reused(candidate, slot.offers)
        if problems:
            return {"problems": problems}
    # A cell that has its files already, and is sent none, is checked on those.
    if (needed := SPLIT if is_split else main_path(slot)) not in candidate:
        return {"problems": [english("%(path)s is missing. Write it, under exactly that path.", path=needed)]}
    if is_split:
        return {"problems": [], "stage": "split", "files": candidate, "parent": slot.splitting}
    if slot.kind == "repair":
        return {"problems": [], "stage": "whole", "files": candidate}
    files = of_kinds(candidate, *_STAGE_READS[slot.kind]) if slot.kind in _STAGE_READS else candidate
    return {"problems": [], "stage": slot.kind, "subject": slot.subject, "files": files}
