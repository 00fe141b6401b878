"""Times each feature through each of its interfaces, at a usual size and at ten times that, on both databases.

WAGGLE_BENCH_ONLY takes names of scenes and of databases, such as "councils records sqlite". A Markdown table comes
before the JSON, which also has processor time, query counts and each command's peak memory.
"""

import gc
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pkgutil import resolve_name

from django.urls import reverse

from apps.cli.options import set_up
from tests.benchmarks._wide.clock import Clock
from tests.services import Postgres, Redis

SCALES = (1, 10)
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
# In this order, a server starts only after the scenes that take the worker's turns themselves.
ON_A_SITE = "building:app building:library building:skills data:records data:uploads sitting:councils sitting:teams"
ON_A_SITE += " repositories:cells repositories:bridge unattended:guards unattended:autopilot unattended:email"
ON_A_SITE += " site:memory site:dashboard served:sockets served:mcp site:backup"
ALONE = "commands:startup commands:check commands:council repositories:repair"


def chosen(names):
    """All of them, unless the filter names some of their kind."""
    every = [each.rpartition(":")[2] for each in (*ON_A_SITE.split(), *ALONE.split())]
    words = set(os.environ.get("WAGGLE_BENCH_ONLY", "").split())
    if unknown := words - {*every, *DATABASES}:
        sys.exit(f"Unknown: {' '.join(unknown)}. Choose from: {' '.join([*every, *DATABASES])}")
    words &= set(DATABASES if names is DATABASES else every)
    return [name for name in names if not words or name.rpartition(":")[2] in words]


def play(folder, scenes, services):
    os.environ.update(services, WAGGLE_HOME=str(folder / "home"), WAGGLE_KEYS="", LANGUAGE="en")
    set_up(folder / "data", "testserver")
    rows, plays = {}, {scene: resolve_name(f"tests.benchmarks._wide.{scene}") for scene in scenes}
    # As a server does. Otherwise collecting garbage would walk all the code, in whichever step it fell.
    reverse("home")
    gc.freeze()
    for scene in scenes:
        began = time.perf_counter()
        for scale in SCALES:
            with Clock(folder, scene, scale, services) as clock:
                plays[scene](clock, scale)
            for name, figures in clock.rows.items():
                rows.setdefault(name, []).append(figures)
        print(f"{folder.name} {scene}: {time.perf_counter() - began:.0f} s", file=sys.stderr)
    return rows


def table(rows):
    """Growth is the larger time over the usual one, on the database where that is worse."""
    heads = [f"{name}, {size}" for name in DATABASES.values() for size in ("usual", "×10")]
    lines = [["Feature", "Interface", "Usual size", *heads, "Growth"], ["---"] * 3 + ["--:"] * 5]
    for row in rows:
        pairs = [row.get(database, []) for database in DATABASES]
        times = [f"{pair[at]['ms']:,.0f}" if len(pair) > at else "" for pair in pairs for at in (0, 1)]
        growth = max((pair[1]["ms"] / pair[0]["ms"] for pair in pairs if len(pair) > 1), default=None)
        size = next(filter(None, pairs))[0]["size"]
        lines.append([row["feature"], row["interface"], size, *times, f"{growth:.1f}" if growth else ""])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def run(scratch):
    rows, databases = {}, chosen(DATABASES)
    # An installed Waggle keeps its bytecode, whatever this shell says.
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(scratch / "bytecode"))
    os.environ["PYTHONDONTWRITEBYTECODE"] = ""
    for database in databases:
        with ExitStack() as started, ProcessPoolExecutor(1, get_context("spawn")) as pool:
            services = {
                name: started.enter_context(kind()).start().url if database == "postgresql" else ""
                for name, kind in (("DATABASE_URL", Postgres), ("REDIS_URL", Redis))
            }
            scenes = chosen(ON_A_SITE.split() + (ALONE.split() if database == databases[0] else []))
            for name, pair in pool.submit(play, scratch / database, scenes, services).result().items():
                rows.setdefault(name, {"feature": name[0], "interface": name[1]})[database] = pair
    print(table(rows.values()))
    return {"rows": list(rows.values())}
