"""From a sentence to a published app or library, through the real gate, and what that leaves to be read."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.catalogue.listing import stock_all
from apps.cells.models import Answer, Cell
from apps.formats.files import of_kinds
from apps.swarm.verdicts import inspect_all
from tests.api.calling import downloaded
from tests.apps import app_files, dance, step, store
from tests.goals import growing
from tests.graph.exploring import skill
from tests.swarm.building import ANSWERS, Build, reply
from tests.training.teaching import url_of

JSON = "application/json"


def adders(count):
    """An app with a Bee, a Dance, a button and an example for each number. No two sizes share a Bee."""
    numbers = range(count, 2 * count)
    dances = {
        f"Add{k}Dance": dance(
            step("add", f"Add{k}Bee", {"n": "${input.n}"}),
            store("keep", "add", {"record": {"rank": "${steps.add.n}"}}),
            input=f"Press{k}Honey",
        )
        for k in numbers
    }
    files = dict(growing.TYPES) | {"examples/one.json": None}
    for k in numbers:
        steps = [{"who": "Ann", "press": f"Add {k} now"}, {"who": "Ann", "sees": f"Got {10 + k}."}]
        files |= growing.contract(k) | growing.suite(k) | growing.code(k)
        files |= {f"honey/Press{k}Honey.json": growing.honey(1000)}
        files |= {f"examples/add-{k}.json": {"title": f"Adding {k}", "steps": steps}}
    buttons = "".join(f'<button onclick=${{send("Press{k}Honey", {{n: 10}})}}>Add {k} now</button>' for k in numbers)
    view = f"<main><h1>Sums</h1>{buttons}${{feeds.notes.map((note) => html`<p>Got ${{note.rank}}.</p>`)}}</main>"
    return app_files(dances=dances, view=view, files=files)


def answer_to(build, card, files):
    if card.role in ("scout", "architect", "reviewer"):
        kinds = {"scout": ("plan", "example"), "architect": ("app", "honey", "dance", "contract")}
        return of_kinds(files, *kinds[card.role]) if card.role in kinds else ANSWERS["reviewer"]
    theirs = of_kinds(files, "tests" if card.role == "tester" else "bee")
    subjects = {cell.subject for cell in build.rows(Cell, id__in=card.bases)}
    return {path: text for path, text in theirs.items() if path.split("/")[1] in subjects}


def app(clock, scale):
    files, build, clock.size = adders(3 * scale), Build(goal="Sums"), f"{3 * scale} Bees and Dances"
    slug, client, admin = build.project.slug, build.client, build.admin_url.removesuffix("change/")
    api, seen = f"/api/v1/projects/{slug}/", set()

    def paste(given):
        assert client.post(build.bee_url, given).status_code == 302
        inspect_all()

    while (code := build.next) != "publish":
        if code == "approve":
            clock.read("Read the plan", client, build.admin_url, f"{api}plan/")
            build.press(act="approve")
            continue
        assert code == "card", code
        card = build.card
        given, role = {"card": card.id, "answer": reply(answer_to(build, card, files))}, card.role.title()
        if role not in seen:
            clock.read(f"Get a card: {role}", client, build.bee_url, *[f"{api}card/"] * (role == "Reviewer"))
        # A role's last paste is the one that is kept. The last Builder's sets off the whole gate.
        clock.time(f"Paste and check: {role}", "page", lambda given=given: paste(given))
        pasted = build.rows(Answer)[-1]
        assert pasted.status == "accepted", pasted.problems
        seen.add(role)
    clock.read("Read the offer to publish", client, build.admin_url, f"{api}offer/")
    clock.read("Read the tests", client, f"{admin}tests/", f"{api}tests/")
    press = build.page(build.admin_url).press_for(act="publish")
    clock.time("Publish", "admin", lambda: client.post(build.admin_url, press))
    assert build.next == "live"
    build.make_public()
    clock.time("List on BeeHub", "task", stock_all)
    bee = f"Add{3 * scale}Bee"
    clock.read("Search BeeHub", client, "/beehub/?q=adds", "/api/v1/beehub/?q=adds")
    clock.read("A Bee on BeeHub", client, f"/beehub/{slug}/bee/{bee}/", f"/api/v1/beehub/{slug}/bee/{bee}/")
    hub = f"?node=honey:{slug}/NumberHoney"
    clock.read("A project's graph", client, f"/p/{slug}/graph/{hub}", f"{api}graph/edges/{hub}")
    clock.read("BeeHub's graph", client, f"/beehub/graph/{hub}", f"/api/v1/beehub/graph/edges/{hub}")
    clock.time("Copy an app", "page", lambda: client.post(f"/p/{slug}/copy/"))
    clock.time("Check the copy", "task", inspect_all)
    clock.time("Verify a registry", "API", lambda: client.post(f"{api}registry/verify/"))
    export = clock.time("Export a registry", "API", lambda: downloaded(client.post(f"{api}registry/export/", {}, JSON)))
    (path := clock.folder / "export.jsonl").write_bytes(export)
    clock.command("Audit a registry", "audit", path)


def sums(scale):
    """A library of three features, each with twelve Bees or with several features of twelve."""

    def feature(at, **inside):
        return {"title": f"Sums {at}", "goal": "Adds", **inside}

    leaves = [feature(at, bees=[f"Add{12 * at + k}Bee" for k in range(1, 13)]) for at in range(3 * scale)]
    features = [feature(f"of {at}", features=leaves[at::3]) for at in range(3)] if scale > 1 else leaves
    return growing.Tree.launched(range(1, 36 * scale + 1), features=features)


def library(clock, scale):
    clock.size = f"{36 * scale} Bees"
    tree = clock.time("Launch a library", "service", lambda: sums(scale))
    client, api = tree.client, f"/api/v1/projects/{tree.project.slug}/"
    inspect_all()
    clock.read("A library's features", client, tree.url("features/"), f"{api}features/")
    clock.read("A library's next step", client, tree.admin_url, api)
    clock.read("Get a library's card", client, tree.bee_url, f"{api}card/")
    for k, interface in ((1, "page"), (2, "API")):
        given = {"card": tree.card_of(f"bee Add{k}Bee").id, "answer" if k == 1 else "text": reply(growing.code(k))}
        sent = (tree.bee_url, given) if k == 1 else (f"{api}answers/", json.dumps(given), JSON)
        clock.time("Hand in a library's Bee", interface, lambda sent=sent: client.post(*sent))
        clock.time("Check a library's Bee", "task", inspect_all)
    assert tree.labels("done") >= {"bee Add1Bee", "bee Add2Bee"}
    clock.time("Claim work", "API", lambda: client.post("/api/v1/work/", {"roles": ["builder"]}, JSON))


def skills(clock, scale):
    build, clock.size = Build(goal="A rota for the laundry"), f"{3 * scale} Skills"
    api = f"/api/v1/projects/{build.project.slug}/"
    for number in range(3 * scale):
        given = {"act": "upload", "file": SimpleUploadedFile("SKILL.md", skill(f"wash-{number}").encode())}
        clock.time("Upload a Skill", "admin", lambda given=given: build.client.post(url_of(build), given))
    clock.read("A project's Skills", build.client, url_of(build), f"{api}skills/")
    clock.read("A card with Skills", build.client, build.bee_url)
    assert "Mind the wash" in build.card.text
