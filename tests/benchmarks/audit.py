"""Times the registry: appending, sealing 1,000 projects, and exporting and auditing a chain of 100,000 entries."""

import subprocess
import sys
import time

import psutil

from apps.cli.options import set_up

PROJECTS, ENTRIES, CELLS = 1000, 100_000, 2000
ROUND = ["open", "checking", "done", "waiting"]


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def audited(target):
    began, most = time.perf_counter(), 0
    process = psutil.Popen([sys.executable, "-m", "apps.cli", "audit", str(target)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        most = max(most, process.memory_info().rss)
        time.sleep(0.05)
    assert process.returncode == 0
    return {"seconds": round(time.perf_counter() - began, 1), "most_mb": round(most / 1e6)}


def run(scratch):
    set_up(scratch / "data")
    from apps.accounts.models import User
    from apps.cells.models import Cell
    from apps.evidence.exporting import write_export
    from apps.projects.changes import changing, create_project
    from apps.registry.chain import append
    from apps.registry.sealing import seal_site

    owner = User.objects.create(username="ann")
    project, *_others = (create_project(goal="A list", by=owner) for _project in range(PROJECTS))

    def fill():
        """Every cell goes round and round, and ends where it began."""
        with changing(project):
            cells = Cell.objects.bulk_create(Cell(project=project, kind="bee", subject=f"B{n}") for n in range(CELLS))
            for number in range(ENTRIES - 1):
                append(project.id, "cells.moved", {cells[number % CELLS].label: ROUND})

    figures = {"first_seal_ms": round(timed(seal_site) * 1000), "append_ms": round(timed(fill) * 1000 / ENTRIES, 2)}
    figures |= {name: round(timed(seal_site) * 1000) for name in ("seal_ms", "idle_seal_ms")}
    with (path := scratch / "export.jsonl").open("wb") as file:
        figures["export_seconds"] = round(timed(lambda: write_export(owner, project, file)), 1)
    figures["export_mb"] = round(path.stat().st_size / 1e6)
    return figures | {"file": audited(path), "folder": audited(scratch / "data")}
