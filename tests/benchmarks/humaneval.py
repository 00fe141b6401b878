"""HumanEvalPack's bugs against the gate, given only the visible examples and a Tester that has seen only its cards.

The Tester's answers are recordings, model-written and unedited: tests/humaneval/recordings/N.txt answers card N.
Where one is missing, its card is written beside it, and the run ends.
"""

import os
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from apps.cells.models import Cell  # noqa: E402
from apps.formats.app import App  # noqa: E402
from apps.gate.stages import check_bee, check_suite  # noqa: E402
from apps.intake.paths import writes  # noqa: E402
from apps.llm.reader import read_answer  # noqa: E402
from apps.swarm.writing import write_card  # noqa: E402
from tests.gate.written import check_tests_of  # noqa: E402
from tests.humaneval.tasks import examples, library, load_tasks  # noqa: E402

RECORDINGS = Path(__file__).parents[1] / "humaneval/recordings"
NEEDS_REQUIRE = 162
TASKS, A_CARD, ROUNDS = 24, 6, 3


def survives_its_examples(task):
    app = App.parse(library(task, "buggy", "visible"))
    return task.bee not in app.all("tests") or check_tests_of(app, task.bee).passed


@dataclass
class Work:
    task: object
    cell: Cell
    suite: dict = field(default_factory=dict)

    def files(self, solution):
        given = library(self.task, solution, "visible")
        return {path: text for path, text in given.items() if not path.endswith("tests.json")} | self.suite

    def failures(self, solution):
        checks = check_bee(App.parse(self.files(solution)), self.task.bee, extra=examples(self.task, "visible"))
        return [check for check in checks if not check.passed]

    def hear(self, reading):
        """As the pipeline does: the suite's own faults go back to its Tester, and then questions about mutants."""
        self.suite |= {path: text for path, text in reading.files.items() if writes(self.cell, path)}
        self.cell.draft, app = self.suite, App.parse(self.files("buggy"))
        if self.task.bee not in app.all("tests") and not app.problems:
            self.cell.feedback = [f"bees/{self.task.bee}/tests.json is missing. Write it, under exactly that path."]
            return
        faults = check_suite(app, self.task.bee) or [each for each in self.failures("buggy") if each.kind == "mutation"]
        self.cell.feedback = [check.message for check in faults]


def ask(number, group):
    """The reply to the card for these cells, if it has been recorded."""
    if (recording := RECORDINGS / f"{number}.txt").exists():
        return read_answer(recording.read_text("utf-8"))
    files = {path: text for work in group for path, text in work.files("buggy").items()}
    (RECORDINGS / f"{number}.card").write_text(write_card([work.cell for work in group], files).text, "utf-8")
    return None


def run(_scratch):
    tasks = [task for task in load_tasks().values() if task.number != NEEDS_REQUIRE]
    hard = [task for task in tasks if survives_its_examples(task)]
    chosen = hard + random.Random(0).sample([task for task in tasks if task not in hard], TASKS - len(hard))
    waiting = works = [Work(task, Cell(kind=Cell.Kind.TESTS, subject=task.bee)) for task in chosen]
    cards = 0
    for _round in range(ROUNDS):
        groups = [waiting[at : at + A_CARD] for at in range(0, len(waiting), A_CARD)]
        readings = [ask(cards + number, group) for number, group in enumerate(groups, 1)]
        if None in readings:
            sys.exit(f"Answer the cards in {RECORDINGS}, each in a fresh chat.")
        cards += len(groups)
        for group, reading in zip(groups, readings, strict=True):
            for work in group:
                work.hear(reading)
        waiting = [work for work in works if work.cell.feedback]
    caught, doubted = {}, {}
    for work in (work for work in works if work not in waiting):
        for solution, found in (("buggy", caught), ("canonical", doubted)):
            if failures := [check for check in work.failures(solution) if check.kind != "mutation"]:
                found[work.task.number] = sorted({check.kind for check in failures})
                print(work.task.number, solution, failures[-1].message.splitlines()[0][:160])
    return {
        "tasks": [task.number for task in chosen],
        "survive_their_examples": [task.number for task in hard],
        "cards": cards,
        "suites_never_accepted": [work.task.number for work in waiting],
        "bugs_through": [task.number for task in chosen if task.number not in caught],
        "caught_by": caught,
        "canonical_refused": doubted,
    }
