"""Times every page and every GET of the API on a site of 1,000 projects and 50,000 cells, and counts their queries.

With DATABASE_URL and REDIS_URL set to empty ones, it uses those.
"""

import os
import time
from http.client import HTTPConnection

from apps.cli.options import set_up
from tests.benchmarks._measure import percentiles
from tests.server import Server

FEW, MANY, TIMES = 40, 1000, 40
# Streams never end, a forecast needs a second release, and the rest have nothing to do with projects.
LEFT_OUT = ("api_events", "api_project_events", "api_forecast", "engine", "owner_sign_in", "account_logout")
LEFT_OUT += ("api_council_events",)
ALSO = [
    ("anonymous", "/directory/?q=garden+choir"),
    ("anonymous", "/directory/?q=no-such-word"),
    ("anonymous", "/directory/?page=20"),
    ("owner", "/beekeeping/projects/project/?q=garden"),
    ("owner", "/beekeeping/registry/entry/?p=500"),
    ("owner", "/api/v1/projects/?page_size=200"),
    ("anonymous", "/api/v1/directory/?page_size=200"),
]


def requests_for(world):
    from tests.site.routes import routes
    from tests.site.table import TABLE

    found = {f"{person} {url}": (person, url) for person, url in ALSO}
    for route in routes():
        allowed = TABLE.get(("GET", route.name), [(), ()])[True] if route.name not in LEFT_OUT else ()
        people = [each for each in ("owner", "operator") if each in allowed][:1] + ["anonymous"] * (
            "anonymous" in allowed
        )
        found |= {f"{person} {route.name}": (person, route.url(world.names)) for person in people}
    return found | {"other_owner card": ("other_owner", world.other.bee_url)}


def count_queries(world, requests):
    from django.core.cache import cache
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    counts = {}
    for name, (person, url) in requests.items():
        world.client(person).get(url)
        cache.clear()
        with CaptureQueriesContext(connection) as queries:
            assert world.client(person).get(url).status_code < 400, name
        counts[name] = len(queries)
    return counts


def time_requests(server, world, requests):
    link, timings = HTTPConnection("127.0.0.1", server.port), {}
    for name, (person, url) in requests.items():
        headers, seconds = {"Cookie": world.client(person).cookies.output(header="", sep=";")}, []
        for _turn in range(TIMES + 1):
            began = time.perf_counter()
            link.request("GET", url, headers=headers)
            (response := link.getresponse()).read()
            seconds.append(time.perf_counter() - began)
            assert response.status < 400, (name, response.status)
        timings[name] = percentiles(seconds[1:]) | {"first_ms": round(seconds[0] * 1000)}
    return timings


def summary(timings):
    worst = sorted(timings, key=lambda name: -timings[name]["p95_ms"])
    return {
        "worst_p95_ms": timings[worst[0]]["p95_ms"],
        "median_p95_ms": timings[worst[len(worst) // 2]]["p95_ms"],
        "slowest": {name: timings[name] for name in worst[:5]},
        "slowest_first": max((each["first_ms"], name) for name, each in timings.items()),
    }


def run(scratch):
    services = {name: os.environ.get(name, "") for name in ("DATABASE_URL", "REDIS_URL")}
    set_up(scratch / "data", "testserver")
    from apps.cells.models import Cell
    from apps.guards.opening import open_some
    from apps.nectar.tasks import sweep
    from apps.projects.models import Project
    from apps.projects.scope import across_projects
    from apps.swarm import verdicts
    from tests.benchmarks._crowded import add_projects, enlarge
    from tests.site.world import World
    from tests.swarm.building import gate_in_process

    verdicts.run_gate = gate_in_process
    world = World(str, is_public=True)
    requests, project, owner = requests_for(world), world.build.project, world.build.owner
    enlarge(project, 50)
    add_projects(FEW, owner)
    # The server's sweeps would do this later, and a list with something in it takes more queries than an empty one.
    sweep()
    while open_some():
        pass
    statuses = {name: world.client(each[0]).get(each[1]).status_code for name, each in requests.items()}
    absent = {name: status for name, status in statuses.items() if 400 <= status < 500 and requests[name] not in ALSO}
    requests = {name: each for name, each in requests.items() if name not in absent}
    few = count_queries(world, {name: each for name, each in requests.items() if each not in ALSO})
    add_projects(MANY - FEW, owner)
    with across_projects():
        figures = {"projects": Project.objects.count(), "cells": Cell.objects.count(), "requests": len(requests)}
    with Server(scratch / "data", **services).start() as server:
        figures |= summary(time_requests(server, world, requests))
        enlarge(project, 2000)
        its_own = {
            name: each for name, each in requests.items() if project.slug in each[1] or str(project.id) in each[1]
        }
        figures["with_2000_cells"] = summary(time_requests(server, world, its_own))
    many = count_queries(world, requests)
    grown = {name: [few[name], many[name]] for name in few if many[name] > few[name]}
    figures["not_in_this_project"] = absent
    return figures | {"most_queries": max((count, name) for name, count in many.items()), "queries_grew": grown}
