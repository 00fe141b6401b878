"""Work on a git repository: its cells, the bridge, and a repair run."""

import os
import shlex
from functools import partial

import httpx2

from apps.formats.pins import MOST_PINS
from apps.repair.rules.wants import Search, Survey
from apps.repair.tray import Tray
from apps.signing.client import Client
from apps.stage.control.rendering import render
from apps.stage.control.showing import control_of
from tests.bridge.crossing import Crossing
from tests.git.forge import Forge
from tests.repair.driving.seats import GOAL, answering
from tests.repair.workshop import bench
from tests.repositories import working
from tests.swarm.building import Build


def cells(clock, scale):
    shop, clock.size = working.Shop(), f"{5 * scale} cells, {6 * scale} files each"
    others = {f"src/part{n}.js": f"export const part{n} = {n};\n" for n in range(min(6 * scale, MOST_PINS) - 2)}
    for number in range(5 * scale):
        given = {"files": working.FILES | others, "scope": [f"src/new{number}.js"] if number else [working.TOTAL]}
        clock.time("Propose a repository cell", "API", lambda given=given: shop.propose(**given))
    press = shop.page(shop.admin_url).press_for(act="approve_cell") | {"cell": "1"}
    clock.read("Cells that wait for approval", shop.client, shop.admin_url)
    clock.time("Approve a repository cell", "admin", lambda: shop.client.post(shop.admin_url, press))
    clock.time("Test, build and review that cell", "page", shop.play)
    clock.read("Repository cells", shop.client, f"/p/{shop.project.slug}/repository/", f"{shop.api}/repository/cells/")
    clock.read("One repository cell", shop.client, f"/p/{shop.project.slug}/repository/1/")


def bridge(clock, scale):
    """The command runs in this process, with the site, so its start is not counted."""

    clock.patch.setenv("WAGGLE_KEYS", str(clock.folder / "keys"))
    crossing, clock.size = Crossing(Build(), Forge(clock.folder / "forge", clock.patch)), f"{3 * scale} cells"
    clock.patch.setattr("apps.signing.client.Client", partial(Client, transport=httpx2.MockTransport(crossing.reply)))
    for number in range(3 * scale):
        crossing.cell({f"src/part{number}.js": f"export const part = {number};\n"})
    clock.time("Bridge: commit and push", "command", crossing.run)
    assert len(crossing.receipts) == 3 * scale
    clock.time("Bridge: nothing new", "command", crossing.run)
    slug = crossing.project.slug
    clock.read("Commits", crossing.build.client, f"/p/{slug}/commits/", f"/api/v1/projects/{slug}/commits/")
    assert not clock.time("Audit a clone", "command", crossing.audit)


def repair(clock, scale):
    code = "".join(f"def step{n}(prices):\n    return sum(prices) + {n}\n\n\n" for n in range(60))
    others = {f"src/shop/area{n // 25}/part{n}.py": f"# Part {n}\n{code}" for n in range(500 * scale)}
    root, clock.size = (
        Forge(clock.folder / "forge", clock.patch).clone(files=bench.FILES | others),
        f"{len(others)} files",
    )
    clock.server.environment |= {name: os.environ[name] for name in os.environ if name.startswith(("GIT_", "PATH"))}
    words = ("repair", "--no-page", "--no-engine")
    with answering(root):
        clock.command("A whole repair run", *words, GOAL, "--yes", "--tests", shlex.join(bench.UNITTEST), cwd=root)
    assert Tray(root).repair().ending.outcome == "converged"
    clock.command("Resume a repair run", *words, cwd=root)
    clock.time("Draw Mission Control", "service", lambda: render("run", control_of(Tray(root), 0)), 3)
    clock.time("Survey a repository", "service", lambda: bench.Bench(root).do(Survey()))
    clock.time("Search it for a card", "service", lambda: _search(root))


def _search(root):
    workshop = bench.Bench(root)
    assert workshop.do(Search(commit=workshop.base, texts=("sum(prices)", "total"), most=40)).hits["total"]
