"""Scripted answers that repair the bench's package, and a thread that hands them in through the tray."""

import re
import threading
from contextlib import contextmanager

from apps.repair.tray import Tray
from tests.repair.workshop.bench import MEND, PRICES, REPRODUCTION

GOAL = "Totals leave out the first price"
AT = f"!at {PRICES}:1-2"


def edit(path, find, replace):
    return f"!edit {path}\n<<<<<<< SEARCH\n{find}\n=======\n{replace}\n>>>>>>> REPLACE\n"


ANSWERS = {
    "scout": f"!finding total skips a price\n{AT}",
    "planner": f"!problem 1 total skips a price\nIt slices.\n{AT}",
    "investigator": (
        f"!verdict fault\n!cause The slice drops the first.\n{AT}\n!title Count every price\n!plan Drop the slice.\n"
        f"!file {PRICES}\n!test\n```python\n{REPRODUCTION}```"
    ),
    "verifier": f"!why I traced it.\n{AT}\n!verdict fault",
    "critic": "!why It is the least change.\n!verdict agree",
    "fixer": f"!status done\n!why Sum them all.\n{edit(PRICES, MEND.edits[0].find, MEND.edits[0].replace)}",
    "reviewer": "!why It removes the cause.\n!verdict pass",
    "sweeper": "!none",
    "scribe": "!learn Tests use unittest.",
}


def answer_to(text):
    return ANSWERS[re.search(r"seat “([a-z]+)", text)[1]]


@contextmanager
def answering(root, **first):
    """Gives every card that it answered. `first` is a role's first answer, where that differs."""
    tray, done, answered = Tray(root), threading.Event(), []

    def work():
        while not done.wait(0.02):
            for card in tray.cards():
                answered.append(card)
                tray.answer(card.name, first.pop(card.role, ANSWERS[card.role]), model="scripted")

    (thread := threading.Thread(target=work)).start()
    try:
        yield answered
    finally:
        done.set()
        thread.join()
