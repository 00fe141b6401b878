"""What a second, related app costs with memory and reuse, and without. docs/benchmarks.md gives the method.

The answers in tests/trial/learning/ are recordings, as in trial.py.
"""

import os
from pathlib import Path

from tests.benchmarks.trial import REQUESTS, TRIAL, carry

FOLDER = TRIAL / "learning"
PAIRS = {
    "expenses": (
        "a kitty for our group holiday: we record who paid for what, and for whom, under food, travel or fun; it shows "
        "the total of each kind, everyone's balance, and who should pay whom at the end"
    ),
    "tools": (
        "a book swap for our office: list books you would lend, ask to borrow one, its owner says yes or no, and each "
        "loan has a return-by date so we see which are late"
    ),
}
"""For two requests of trial.py whose builds had failures, a related request."""
SLUGS = {"expenses": "flatmates-need-838391b44d", "tools": "street-wants-2c0e626e39"}
"""As the recorded answers name them."""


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


def _pair(name):
    from django.test import override_settings

    from apps.accounts.models import User
    from apps.catalogue.listing import stock_all
    from apps.projects.models import Project
    from apps.swarm.founding import start_project

    if not Project.objects.filter(slug=SLUGS[name]).exists():
        start_project(goal=REQUESTS[name]["goal"], by=User.objects.get_or_create(username="ann")[0], slug=SLUGS[name])
    first, second = carry(TRIAL / name, REQUESTS[name], "ann"), {"goal": PAIRS[name]}
    if first["build"].project.listing != "public":
        first["build"].make_public()
    stock_all()
    # Both stay private, so neither teaches the other.
    with override_settings(MEMORY=False, REUSE=False):
        without = carry(FOLDER / f"{name}-without", second, "bob")
    return {"without": _figures(without), "with": _figures(carry(FOLDER / f"{name}-with", second, "cy"))}


def run(scratch):
    from apps.cli.main import set_up

    set_up(Path(os.environ.get("WAGGLE_TRIAL", scratch)), "testserver")
    return {name: _pair(name) for name in PAIRS}
