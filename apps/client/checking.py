"""The local check: the site's own reader, rules and gate, on the kit that the site gives for a card.

It refuses only what the site would. Whatever cannot be judged here, such as a hidden test, is left to the site.
A kit is data. Its code and its patterns run only in the sandbox, in a process that is ended if it takes too long.
"""

from contextlib import suppress
from dataclasses import fields
from typing import NamedTuple

from apps.client.replies import TEXT, fits, having, many, maybe
from apps.formats import pins
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.gate.job import Job
from apps.gate.memory import gate_hash
from apps.gate.process import GateProcess, GateStopped
from apps.intake.corrections import correction, messages_of, named_in, unasked_in, with_earlier
from apps.intake.jobs import Slot, job_of, take_in
from apps.intake.paths import KINDS, NOTES, main_path, writes
from apps.intake.reuse import wanted_in
from apps.llm.reader import Reading, read_answer
from apps.wording import in_english

_SECONDS = 90
# A Reviewer's case that a Bee fails is no fault of the review. Examples that notice too little are the owner's affair.
_NOT_FAULTS = ("objection", "mutation")
_OTHER_VERSION = (
    "This computer's Waggle is not the same version as the site's. If you are sure that the answer is right, send the "
    "same files again, and the site will judge them."
)
_FILES = {"type": "object", "additionalProperties": TEXT}
_SLOT = having(
    kind={"enum": list(KINDS)},
    subject=TEXT,
    reads=maybe(many(TEXT)),
    draft=_FILES,
    files=_FILES,
    may_split={"type": "boolean"},
    fixed=many(TEXT),
    splitting={},
    offers={"type": "object", "additionalProperties": _FILES},
    scope=many(TEXT),
)
_KIT = having(gate=TEXT, slots=many(_SLOT) | {"minItems": 1, "maxItems": 20}, types=maybe(_FILES))


class Checked(NamedTuple):
    text: str
    """What to hand in: the reply, after the whole files that it leaves out of earlier tries."""
    correction: str
    """For the model. It is empty if the answer passed."""


class Trial(NamedTuple):
    checked: Checked
    files: Files
    """The `earlier` of the next try."""
    is_partial: bool = False
    """The gate was not run."""


class Checker:
    def __init__(self) -> None:
        self._gate = GateProcess()
        self._known: dict[str, Json] = {}

    def close(self) -> None:
        self._gate.rest()

    @in_english()
    def try_answer(self, kit: Json, text: str, earlier: Files) -> Trial:
        """With a kit that cannot be used, or None, the answer is only read."""
        if not fits(_KIT, kit):
            reading = read_answer(text)
            return Trial(_checked(text, [] if reading.files else _unread(reading), []), earlier, is_partial=True)
        slots = [Slot(*(each[field.name] for field in fields(Slot))) for each in kit["slots"]]
        text, reading = with_earlier(text, earlier, slots)
        ignored = [path for path in unasked_in(reading, slots) if path != NOTES]
        if problems := _no_answer(reading, slots):
            return Trial(_checked(text, problems, ignored), earlier)
        jobs = [_job(slot, reading, kit["types"]) for slot in slots]
        failed = self._failed([job for job in jobs if "stage" in job])
        problems = [problem for job in jobs for problem in job["problems"]] + messages_of(failed or [])
        files = _worth_keeping(reading, slots)
        if problems and kit["gate"] != gate_hash():
            problems = [] if files and files == earlier else [*problems, _OTHER_VERSION]
        return Trial(_checked(text, problems, ignored), files, is_partial=failed is None)

    def _failed(self, jobs: list[Job]) -> list[Json] | None:
        """None if the gate cannot say. It has a second try, because a Ctrl-C for another thread ends it too."""
        for _try in range(2):
            with suppress(GateStopped, OSError):
                reply = self._gate.ask(jobs, self._known, _SECONDS) if jobs else {"results": [], "learned": {}}
                self._known = reply["learned"] or self._known
                checks = (check for checks in reply["results"] for check in checks)
                return [check for check in checks if not check["passed"] and check["kind"] not in _NOT_FAULTS]
        return None


def _checked(text: str, problems: list[str], ignored: list[str]) -> Checked:
    return Checked(text, correction(list(dict.fromkeys(problems)), ignored) if problems else "")


def _unread(reading: Reading) -> list[str]:
    return [problem.message for problem in reading.problems]


def _no_answer(reading: Reading, slots: list[Slot]) -> list[str]:
    if not reading.files:
        return _unread(reading)
    if unasked_in(reading, slots) == named_in(reading):
        return [f"The card asks for {', '.join(map(main_path, slots))}."]
    return []


def _job(slot: Slot, reading: Reading, types: Files | None) -> Job:
    def library(paths: Json) -> Files:
        return {path: types[path] for path in paths if path in types} if types else {}

    job = job_of(slot, reading, problems := take_in(slot, reading), library)
    # The site may have a Bee that it did not offer.
    if "statement" not in job and slot.kind == "design" and {*wanted_in(slot.draft).values()} - slot.offers.keys():
        return {"problems": problems}
    if "stage" not in job or (slot.designs_a_feature and types is None):
        return {"problems": job["problems"]}
    if slot.kind in pins.KINDS:
        return job
    bees = App.parse(of_kinds(job["files"], "tests")).all("tests")
    return job | {"suites": {bee: {"is_measured": False} for bee in bees}, "earlier": {}}


def _worth_keeping(reading: Reading, slots: list[Slot]) -> Files:
    """Not a file that was refused a place in its draft, which would be refused again at every try."""
    refused = {path for slot in slots for path in reading.files if writes(slot, path) and path not in slot.draft}
    return {path: text for path, text in reading.files.items() if path not in refused}
