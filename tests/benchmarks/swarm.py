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

WAVES = [int(each) for each in os.environ.get("SWARM_CONTRIBUTORS", "400,500,650,1000").split(",")]
SECONDS = int(os.environ.get("SWARM_SECONDS", 60))
PROJECTS, BEES, PACE = 400, 12, 10
# Until then there are few Bees to guard, so most claims are for cards.
_WARM_UP, _GOAL_MS = 10 * PACE, 500
_VERIFIED = "SELECT count(*) FROM guards_result WHERE standing = 'verified'"
_BUILT = "SELECT count(*) FROM cells_cell WHERE kind = 'bee' AND status = 'done'"
_CLOSED = f"{_VERIFIED} AND is_closed"
_BYTES = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def _launch(count):
    import django

    django.setup()
    from apps.accounts.models import User
    from apps.cli.startup import migrate
    from apps.swarm.founding import launch_library
    from tests.goals.growing import TYPES, call, contract, each, texts

    def suite(k):
        cases = [{"description": f"From {n}", "input": {"n": n}, "output": {"n": n + k}} for n in (0, 777)]
        return {f"bees/Add{k}Bee/tests.json": {"examples": cases}}

    migrate()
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


class Swarm:
    """Those who have arrived go on working until it is left."""

    def __init__(self, server, pace):
        self.server, self._pace, self._waiting, self.bees, self._tasks = server, pace, [], [], []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_error):
        for task, bee in zip(self._tasks, self.bees, strict=True):
            if task.done():
                task.result()
            task.cancel()
            bee.hang_up()

    async def gather(self, count):
        """They get their keys registered now, and begin when they are called."""
        self._waiting = [Bee(self.server.port, number) for number in range(count)]
        for bee in self._waiting:
            await bee.join()

    def call(self, count):
        for bee in self._waiting[len(self.bees) : count]:
            self.bees.append(bee)
            self._tasks.append(asyncio.create_task(bee.work(self._pace)))


async def _wave(swarm):
    server, log = swarm.server, Log()

    def totals():
        return time.monotonic(), _ask(server, _VERIFIED), _ask(server, _BUILT), _cpu_seconds(server)

    for bee in swarm.bees:
        bee.log = log
    before = totals()
    await asyncio.sleep(SECONDS)
    seconds, verified, built, cpu = (after - earlier for earlier, after in zip(before, totals(), strict=True))
    claims, submits = log.seconds["claim"], log.seconds["answer"] + log.seconds["commit"]
    each = percentiles(claims, "claim_") | percentiles(submits, "submit_")
    figures = {
        "contributors": len(swarm.bees),
        "p95_ms": max(each["claim_p95_ms"], each["submit_p95_ms"]),
        **each,
        "claims_a_second": round(len(claims) / seconds, 1),
        "claims_with_work": round((log.counts["card"] + log.counts["seat"]) / len(claims), 3),
        "refused": sum(count for what, count in log.counts.items() if what.startswith("refused")),
        "built_cells_a_second": round(built / seconds, 1),
        "verified_cells_a_second": round(verified / seconds, 1),
        "server_cores": round(cpu / seconds, 2),
        "rss_mb": rss_mb(server.process),
    }
    print(figures, dict(log.counts), flush=True)
    return figures


async def _under_load(server):
    """The headline figures are those of the largest wave that met the goal's latency, or else of the smallest."""
    waves = []
    async with Swarm(server, PACE) as swarm:
        await swarm.gather(WAVES[-1])
        swarm.call(WAVES[0])
        await asyncio.sleep(_WARM_UP)
        for count in WAVES:
            swarm.call(count)
            await asyncio.sleep(PACE)
            waves.append(await _wave(swarm))
    met = [wave for wave in waves if wave["p95_ms"] <= _GOAL_MS]
    return (met[-1] if met else waves[0]) | {"projects": PROJECTS, "waves": waves}


async def _bytes_for_each_cell(server, cells):
    """Of the database, with its indexes, from before the first claim until every Bee is verified."""
    async with Swarm(server, pace=1) as swarm, asyncio.timeout(600):
        await swarm.gather(60)
        before = _ask(server, _BYTES)
        swarm.call(60)
        while _ask(server, _CLOSED) < cells:
            await asyncio.sleep(1)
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
