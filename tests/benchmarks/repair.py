"""Replays a model's recorded answers through `waggle repair`, on cachetools 6.1.0 with three faults planted.

It downloads that package's source (by Thomas Kemmer, MIT), pytest and flake8 from your package index.
"""

import json
import os
import subprocess
import sys
import tarfile
import time
from collections import Counter
from dataclasses import asdict

from apps.repair.spending import spent
from apps.repair.tray import Tray
from tests.server import ROOT

RECORDING = ROOT / "tests/trial/repair"
GOAL = "Find out why our users' three reports happen, and fix them"
UNLINKING = "link.keys.remove(key)\n        if not link.keys{}:\n            link.unlink()\n\n    def popitem"
FAULTS = [
    ("keys.py", "type(v) for _, v in sorted(kwargs.items())", "type(v) for v in kwargs.values()"),
    ("__init__.py", "sorted(self.__links.values(), key=lambda obj: obj.expires)", "self.__links.values()"),
    ("__init__.py", UNLINKING.format(""), UNLINKING.format(" and link is self.__root.next")),
]
PYTHON = ".venv/bin/python"


def call(folder, *words, check=True):
    return subprocess.run(words, cwd=folder, check=check, capture_output=True, text=True)


def planted(scratch):
    call(scratch, sys.executable, "-m", "venv", ".venv")
    call(scratch, PYTHON, "-m", "pip", "download", "--no-deps", "--no-binary", "cachetools", "cachetools==6.1.0")
    with tarfile.open(scratch / "cachetools-6.1.0.tar.gz") as source:
        source.extractall(scratch, filter="data")
    root = scratch / "cachetools-6.1.0"
    for name, right, wrong in FAULTS:
        file = root / "src/cachetools" / name
        before, after = file.read_text().split(right)
        file.write_text(before + wrong + after)
    (root / ".gitignore").write_text("__pycache__/\n*.egg-info/\n.venv\nPKG-INFO\n")
    (root / ".venv").symlink_to(scratch / ".venv")
    call(root, PYTHON, "-m", "pip", "install", "pytest", "flake8", "-e", ".")
    for words in (
        "init -b main",
        "config user.name Test",
        "config user.email test@example.org",
        "add .",
        "commit -m A",
    ):
        call(root, "git", *words.split())
    return root


def replayed(root, home):
    """Each seat's answers are filed under its role and what it worked on, in order."""
    answers, tray = json.loads((RECORDING / "answers.json").read_text("utf-8")), Tray(root)
    line = [sys.executable, "-m", "apps.cli", "repair", GOAL, "--source", RECORDING / "reports.md"]
    variables = os.environ | {"PYTHONPATH": str(ROOT), "WAGGLE_HOME": str(home)}
    with subprocess.Popen([*line, "--yes", "--no-engine", "--no-page"], cwd=root, env=variables) as process:
        try:
            while process.poll() is None:
                for card in tray.cards():
                    seats = tray.repair().state.seats.values()
                    seat = next(seat for seat in seats if card.name in [each.name for each in seat.cards])
                    tray.answer(card.name, answers[f"{seat.role} {seat.ref}".strip()].pop(0), model="recording")
                time.sleep(0.05)
        finally:
            process.terminate()
    return tray.repair()


def passes(root, branch):
    call(root, "git", "switch", branch)
    return all(call(root, PYTHON, "-B", "-m", tool, check=False).returncode == 0 for tool in ("pytest", "flake8"))


def run(scratch):
    root = planted(scratch)
    began = time.perf_counter()
    repair = replayed(root, scratch / "home")
    seconds, state = round(time.perf_counter() - began, 1), repair.state
    return asdict(spent(repair.journal)) | {
        "seconds": seconds,
        "problems": Counter(problem.status for problem in state.problems.values()),
        "main_passes": passes(root, "main"),
        "branches_pass": {fix: passes(root, state.fixes[fix].branch) for fix in state.shipped},
    }
