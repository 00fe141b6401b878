"""Times BeeHub's search, a card's recall and a project's memory search, over 50,000 artifacts and 50,000 memories.

It runs on SQLite and on a PostgreSQL of its own, by words and then by meaning, which needs the `meaning` extra. Texts
are random mixes of the sentences in the trial's recordings. Each query is embedded for real, but the entries share 500
real vectors: search is exact, so its cost does not depend on them. WAGGLE_BENCH_SIZE sets another size.
"""

import os
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil

from apps.cli.options import set_up
from tests.benchmarks._measure import percentiles
from tests.benchmarks.recall import rows_of
from tests.services import Postgres, Redis

SIZE = int(os.environ.get("WAGGLE_BENCH_SIZE", "50000"))
IN_A_PROJECT, VECTORS, TIMES, WRITE_EVERY = 50, 500, 300, 10
RECORDED = " ".join(path.read_text("utf-8") for path in sorted((Path(__file__).parents[1] / "trial").glob("*/*.txt")))
SENTENCES = sorted(set(re.findall(r'"description": ?"([^"\\]{15,150})"', RECORDED)))
BEES, TYPES = (sorted(set(re.findall(rf"\b[A-Z]\w+{ending}\b", RECORDED))) for ending in ("Bee", "Honey"))
FAILURES = rows_of("experiences")
chance = random.Random(0)


def prose(sentences):
    return ". ".join(chance.sample(SENTENCES, sentences))


def add_artifacts(project):
    from apps.beehub.models import Artifact
    from apps.catalogue.models import Item, Version
    from apps.catalogue.search import reindex

    artifact = Artifact.objects.create(project=project, path="bees/OneBee/bee.js", version=1, text="")
    items = []
    for name in chance.sample(BEES, IN_A_PROJECT):
        takes, gives = chance.sample(TYPES, 2)
        said = {"description": prose(1), "details": prose(5), "takes": takes, "gives": gives}
        items.append(Item(project=project, kind="bee", name=name, **said))
    Item.objects.bulk_create(items)
    versions = (Version(item=each, number=1, files={}, makers={}, artifact=artifact) for each in items)
    for version in Version.objects.bulk_create(versions):
        version.item.current = version
    Item.objects.bulk_update(items, ["current"])
    reindex(Item.objects.filter(project=project))


def add_memories(project, count):
    from apps.memory.models import Experience
    from apps.memory.shelf import shelve

    made = []
    for row in chance.choices(FAILURES, k=count):
        said = {name: row[name] for name in ("kind", "failure", "problem", "cure")} | {"goal": prose(1)}
        about = {"bees": [chance.choice(BEES)], "heard_by": [row["kind"]], "gist": chance.getrandbits(64)}
        made.append(Experience(project=project, result="cured", metrics={"tries": 1}, **said, **about))
    shelve(*Experience.objects.bulk_create(made))


def fill():
    """Every project is public, so that no entry is spared. Returns one of them, and its owner."""
    from django.db import connection, transaction

    from apps.accounts.models import User
    from apps.projects.models import Membership, Project
    from apps.projects.scope import in_projects

    for number in range(SIZE // IN_A_PROJECT):
        project = Project.objects.create(slug=f"p{number}", name="One", goal="One", listing="public")
        with transaction.atomic(), in_projects(project.id):
            add_artifacts(project)
            add_memories(project, IN_A_PROJECT)
    with in_projects(project.id):
        owner = Membership.objects.create(project=project, user=User.objects.create(username="ann"), role="owner").user
    if connection.vendor == "postgresql":
        # As autovacuum would within a minute.
        connection.cursor().execute("ANALYZE")
    return project, owner


def give_vectors():
    from apps.finding import meaning
    from apps.finding.models import Entry

    meaning.download()
    ids, step = [*Entry.objects.order_by("id").values_list("id", flat=True)], 2 * SIZE // VECTORS
    for start in range(0, len(ids), step):
        some = Entry.objects.filter(id__in=ids[start : start + step])
        some.update(vector=meaning.vector_of(some.first().text))


def searches(project, owner):
    from apps.catalogue.search import search
    from apps.memory.access import experiences_for
    from apps.memory.recalling import recall
    from apps.memory.situations import Work

    def for_a_card():
        row = chance.choice(FAILURES)
        retry = {"failures": [row["failure"]], "problem": row["problem"]} if chance.random() < 0.5 else {}
        return recall([Work(project.id, row["kind"], "", prose(1), bees=[chance.choice(BEES)], **retry)])

    return {
        "beehub": lambda: search(prose(1)),
        "beehub_by_type": lambda: search(prose(2), "bee", chance.choice(TYPES)),
        "recall": for_a_card,
        "memory_page": lambda: experiences_for(owner, project, prose(2)),
    }


def timed(project, search):
    """One search in ten comes straight after a new memory, which its index must first take in."""
    seconds, worked, found = [], [], 0
    for turn in range(TIMES + 1):
        if turn % WRITE_EVERY == 0:
            add_memories(project, 1)
        began, used = time.perf_counter(), time.process_time()
        found += len(search())
        seconds.append(time.perf_counter() - began)
        worked.append(time.process_time() - used)
    assert found
    rest = {"first_ms": round(seconds[0] * 1000), "found": round(found / len(seconds), 1)}
    return percentiles(seconds[1:]) | percentiles(worked[1:], "cpu_") | rest


def measure(folder, services):
    os.environ.update(services)
    set_up(folder, "testserver")
    from django.conf import settings

    from apps.projects.scope import in_projects

    (project, owner), figures = fill(), {}
    for mode in ("words", "meaning"):
        settings.SEARCH_BY = mode
        if mode == "meaning":
            give_vectors()
        with in_projects(project.id):
            each = {name: timed(project, search) for name, search in searches(project, owner).items()}
        worst, rss = max(one["p95_ms"] for one in each.values()), psutil.Process().memory_info().rss
        figures[mode] = {"p95_ms": worst, "rss_mb": round(rss / 2**20), **each}
    return figures


def run(scratch):
    with (
        Postgres() as postgres,
        Redis() as redis,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        databases = {
            "sqlite": {"DATABASE_URL": "", "REDIS_URL": ""},
            "postgresql": {"DATABASE_URL": postgres.start().url, "REDIS_URL": redis.start().url},
        }
        figures = {name: pool.submit(measure, scratch / name, each).result() for name, each in databases.items()}
    worst = max(mode["p95_ms"] for database in figures.values() for mode in database.values())
    return {"artifacts": SIZE, "memories": SIZE, "p95_ms": worst, **figures}
