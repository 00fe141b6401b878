"""Tries a volunteer's reply before it is handed in. Nothing here is stored or counted, and no app code runs.

The server reads the reply as the gate would be given it. Each Bee in it becomes a job, which the browser runs.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from apps.cells.models import Card, Cell
from apps.cells.parts import files_for
from apps.formats.app import App
from apps.formats.files import Json
from apps.gate.jobs import describe, material_of, write_job
from apps.gate.stages import failed
from apps.intake.corrections import correction, named_in, unasked_in, with_earlier
from apps.intake.paths import NOTES, writes
from apps.llm.reader import read_answer
from apps.projects.access import part_in
from apps.projects.scope import in_projects
from apps.repositories.steps import is_step
from apps.review.suites import visible_tests
from apps.skills.cards import OPENING
from apps.swarm.answers import answerable
from apps.swarm.attempts import resume
from apps.swarm.intake import job_for
from apps.wording import in_english

Kind = Cell.Kind

# A class behind one router shares an address.
TRIALS = Limit("trial", 60, timedelta(minutes=10), people=30)
# This work is done in the web process, and not in the gate's. A longer reply goes straight to the gate.
LONGEST = 200_000


@dataclass
class Trial:
    text: str
    """What to hand in: the reply, after the whole files that it leaves out of the earlier ones."""
    problems: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    jobs: dict[str, Json] = field(default_factory=dict)

    @property
    def correction(self) -> str:
        return correction(self.problems, self.ignored) if self.problems else ""


def _material(app: App, cell: Cell) -> Json:
    """Of what the Builder's card shows. That leaves out the hidden tests, and the reference, which is a solution."""
    shown = App({kind: parts for kind, parts in app.parts.items() if kind != "reference"})
    return material_of(shown, cell.subject, visible_tests(app, cell))


def try_reply(*, card: Card, by: User, text: str, earlier: str, failures: Mapping[str, str]) -> Trial:
    """`earlier` is the `text` of their last trial of this card. `failures` has, by Bee, what its job found.

    What is no answer to the card at all is left for `submit_answer` to refuse. Raises Refused as that would.
    """
    with in_projects(card.project_id):
        cells, deals = answerable(card, by, part_in(by, card.project), card.project)
        if max(len(text), len(earlier)) > LONGEST or OPENING in text:
            return Trial(text)
        for cell, deal in deals.items():
            resume(cell, deal.attempt)
        return _tried(cells, text, earlier, failures)


@in_english()
def _tried(cells: list[Cell], text: str, earlier: str, failures: Mapping[str, str]) -> Trial:
    text, reading = with_earlier(text, read_answer(earlier).files, cells)
    unasked = unasked_in(reading, cells)
    trial = Trial(text, ignored=sorted({*unasked} - {NOTES}))
    if unasked == named_in(reading):
        return trial
    files = files_for(cells)
    for cell in cells:
        job = job_for(cell, reading, files)
        trial.problems += job["problems"]
        if "stage" not in job or is_step(cell):
            continue
        app = App.parse(job["files"])
        if faults := failed(problem for problem in app.problems if writes(cell, problem.path)):
            trial.problems += [check.message for check in faults]
        elif cell.kind == Kind.BEE and cell.subject in failures:
            trial.problems.append(describe(_material(app, cell), {"message": failures[cell.subject]}))
        elif cell.kind == Kind.BEE and not failures:
            trial.jobs[cell.subject] = write_job(_material(app, cell), secrets.token_hex(16))
    trial.problems = list(dict.fromkeys(trial.problems))
    return trial
