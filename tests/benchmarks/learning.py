"""What a second, related app costs with memory and reuse, and without. docs/benchmarks.md gives the method.

The answers in tests/trial/learning/ are recordings, as in trial.py.
"""

import os
from pathlib import Path

from tests.benchmarks.trial import TRIAL, carry

FOLDER = TRIAL / "learning"
FIRST = (
    "shared costs for my flat: each of us types a name, adds what they paid and who shares it, and everyone sees each "
    "person's balance and the fewest payments that would settle up"
)
SECOND = (
    "a kitty for our group holiday: we record who paid for what, and for whom, under food, travel or fun; it shows the "
    "total of each kind, everyone's balance, and who should pay whom at the end"
)


def _figures(carried):
    from apps.catalogue.models import Use
    from apps.cells.models import Answer, Cell

    build, pastes = carried["build"], carried["pastes"]
    cards = [answer.card.text for answer in build.rows(Answer)]
    return {
        "live": build.next == "live",
        "cells": len({cell for answer in build.rows(Answer) for cell in answer.card.bases}),
        "bees": len(build.rows(Cell, kind="bee", status="done")) + len(build.rows(Use)),
        "bees_reused": len(build.rows(Use)),
        "pastes": len(pastes),
        "repair_rounds": sum(not each["accepted"] or each["role"] == "repair" for each in pastes),
        **{f"{what}_tokens": sum(each[what] for each in pastes) for what in ("card", "answer")},
        "failures_on_cards": sum(line.startswith("Failed") for card in cards for line in card.splitlines()),
    }


def run(scratch):
    from apps.cli.main import set_up

    set_up(Path(os.environ.get("WAGGLE_TRIAL", scratch)), "testserver")
    from django.test import override_settings

    from apps.catalogue.listing import stock_all

    first = carry(FOLDER / "first", {"goal": FIRST}, "ann")
    # It stays private, so it teaches the others nothing.
    with override_settings(MEMORY=False, REUSE=False):
        figures = {"first": _figures(first), "without": _figures(carry(FOLDER / "without", {"goal": SECOND}, "bob"))}
    if figures["first"]["live"]:
        if first["build"].project.listing != "public":
            first["build"].make_public()
        stock_all()
        figures["with"] = _figures(carry(FOLDER / "with", {"goal": SECOND}, "cy"))
    return figures
