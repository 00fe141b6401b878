"""What grows with a whole site, or with a project's history. These rows are made in bulk."""

import psycopg
from django.db import connection, transaction

from apps.memory.recalling import recall
from apps.memory.situations import Work
from apps.projects.scope import in_projects
from tests.benchmarks._crowded import add_projects, enlarge
from tests.benchmarks.search import add_memories
from tests.swarm.building import Build


def memory(clock, scale):
    build, clock.size = Build(), f"{200 * scale} memories"
    project = build.project
    with in_projects(project.id):
        with transaction.atomic():
            add_memories(project, 200 * scale)
        clock.time("Recall for a card", "service", lambda: recall([Work(project.id, "bee", "", "Trim a title")]), 3)
    pages = f"/p/{project.slug}/memory/?q=title", f"/api/v1/projects/{project.slug}/memories/?q=title"
    clock.read("Search memory", build.client, *pages)


def dashboard(clock, scale):
    build, clock.size = Build(), f"{200 * scale} cells"
    slug, client = build.project.slug, build.client
    enlarge(build.project, 200 * scale)
    clock.read("Dashboard", client, f"/p/{slug}/", f"/api/v1/projects/{slug}/dashboard/")
    add_projects(10 * scale, build.owner)
    clock.size = f"{10 * scale} more projects"
    clock.read("Directory", client, "/directory/", "/api/v1/directory/")
    clock.read("One's projects", client, "/projects/", "/beekeeping/projects/project/", "/api/v1/projects/")
    clock.read("The hive", client, "/hive/")


def backup(clock, scale):
    """Of all that the earlier scenes left, and more."""
    add_projects(10 * scale, Build().owner)
    file, clock.size, empty = clock.folder / "backup", f"{10 * scale} more projects", ""
    clock.command("Back up", "backup", file, "--data", clock.server.data)
    if connection.vendor == "postgresql":
        with psycopg.connect(url := clock.server.environment["DATABASE_URL"], autocommit=True) as own:
            own.execute(f"CREATE DATABASE restored{scale}")
        empty = f"{url.rpartition('/')[0]}/restored{scale}"
    clock.command("Restore", "restore", file, "--data", clock.folder / "restored", DATABASE_URL=empty)
