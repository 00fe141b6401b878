"""Contributors claim and hand in one-line Bees, and guard each other's, over the signed API of one `waggle serve`.

It follows Kickswarm's load test: libraries of 12 sums with two tests each, guards that compare text, tasks that take
5 to 15 s, and the generator on the same machine. A submit is an answer, or a guard's sealed verdict.
"""

import asyncio
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil

from tests.benchmarks._bees import Bee, Log
from tests.benchmarks._measure import percentiles, rss_mb
from tests.server import ROOT, Server

CONTRIBUTORS = int(os.environ.get("SWARM_CONTRIBUTORS", 1000))
SECONDS = int(os.environ.get("SWARM_SECONDS", 120))
PROJECTS, BEES, PACE = 400, 12, 10
_WARM_UP = 2 * PACE
_VERIFIED = "SELECT count(*) FROM guards_result WHERE standing = 'verified'"
_BUILT = "SELECT count(*) FROM cells_cell WHERE kind = 'bee' AND status = 'done'"
_CLOSED = f"{_VERIFIED} AND is_closed"
_BYTES = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def _launch(count):
    import django

    django.setup()
    from django.core.management import call_command

    from apps.accounts.models import User
    from apps.swarm.founding import launch_library
    from tests.goals.growing import TYPES, call, contract, each, texts

    def suite(k):
        cases = [{"description": f"From {n}", "input": {"n": n}, "output": {"n": n + k}} for n in (0, 777)]
        return {f"bees/Add{k}Bee/tests.json": {"examples": cases}}

    call_command("migrate", verbosity=0)
    owner = User.objects.create(username="owner", runs_site=True)
    for number in range(count):
        sums = range(number * BEES + 1, (number + 1) * BEES + 1)
        files = texts(TYPES | each(contract, sums) | each(call, sums) | each(suite, sums))
        launch_library(name=f"Sums {number}", goal="Ways to add", by=owner, is_public=True, files=files)


def _site(data, projects):
    server = Server(data)
    environment = server.environment | {"WAGGLE_DATA": str(data), "DJANGO_SETTINGS_MODULE": "config.settings"}
    subprocess.run([sys.executable, "-m", __name__, str(projects)], env=environment, cwd=ROOT, check=True)
    return server


def _ask(server, sql):
    with closing(sqlite3.connect(server.data / "waggle.sqlite3")) as database:
        return database.execute(sql).fetchone()[0]


def _cpu_seconds(server):
    parent = psutil.Process(server.process.pid)
    return sum(sum(each.cpu_times()[:4]) for each in [parent, *parent.children(recursive=True)])


async def _gathered(server, count):
    bees = [Bee(server.port, number) for number in range(count)]
    for bee in bees:
        await bee.join()
    return bees


async def _working(bees, pace, until):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(bee.work(pace)) for bee in bees]
        try:
            return await until
        finally:
            for task, bee in zip(tasks, bees, strict=True):
                task.cancel()
                bee.hang_up()


async def _under_load(server):
    bees, log = await _gathered(server, CONTRIBUTORS), Log()

    def totals():
        return time.monotonic(), _ask(server, _VERIFIED), _ask(server, _BUILT), _cpu_seconds(server)

    async def measured():
        await asyncio.sleep(_WARM_UP)
        for bee in bees:
            bee.log = log
        before = totals()
        await asyncio.sleep(SECONDS)
        return [after - earlier for earlier, after in zip(before, totals(), strict=True)]

    seconds, verified, built, cpu = await _working(bees, PACE, measured())
    claims, submits = log.seconds["claim"], log.seconds["answer"] + log.seconds["commit"]
    print(*(f"{count:7} {what}" for what, count in sorted(log.counts.items())), sep="\n")
    each = percentiles(claims, "claim_") | percentiles(submits, "submit_")
    return {
        "contributors": CONTRIBUTORS,
        "projects": PROJECTS,
        "p95_ms": max(each["claim_p95_ms"], each["submit_p95_ms"]),
        **each,
        **percentiles(log.seconds["answer"], "answer_"),
        "claims_a_second": round(len(claims) / seconds, 1),
        "claims_with_work": round((log.counts["card"] + log.counts["seat"]) / len(claims), 3),
        "refused": sum(count for what, count in log.counts.items() if what.startswith("refused")),
        "built_cells_a_second": round(built / seconds, 1),
        "verified_cells_a_second": round(verified / seconds, 1),
        "server_cores": round(cpu / seconds, 2),
        "rss_mb": rss_mb(server.process),
    }


async def _bytes_for_each_cell(server, cells):
    """Of the database, with its indexes, from before the first claim until every Bee is verified."""
    bees = await _gathered(server, 60)
    before = _ask(server, _BYTES)

    async def finished():
        while _ask(server, _CLOSED) < cells:
            await asyncio.sleep(1)

    await _working(bees, 1, asyncio.wait_for(finished(), 600))
    seats = _ask(server, "SELECT count(*) FROM guards_signature")
    return {"bytes_per_cell": (_ask(server, _BYTES) - before) // cells, "seats_per_cell": round(seats / cells, 1)}


def run(scratch):
    with _site(scratch / "load", PROJECTS) as server:
        figures = asyncio.run(_under_load(server.start()))
        print(server.log.read_text()[-3000:])
    with _site(scratch / "whole", 10) as server:
        figures |= asyncio.run(_bytes_for_each_cell(server.start(), 10 * BEES))
        figures["audit_passes"] = subprocess.run([*server.program, "audit", server.data], cwd=ROOT).returncode == 0
    return figures


if __name__ == "__main__":
    _launch(int(sys.argv[1]))
