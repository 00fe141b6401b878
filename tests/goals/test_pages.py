import pytest
from django.test import Client

from apps.beekeeping.acts import ACTS
from apps.projects.models import Project
from tests.api.calling import Caller
from tests.goals.growing import FIRST_SPLIT, REVIEW, Tree, call, code, contract, design, part, split, suite
from tests.site.routes import routes
from tests.swarm.building import Page, client_of
from tests.swarm.test_hostile_text import HOSTILE, MARKUP

pytestmark = pytest.mark.usefixtures("quick_gate")

FOR_READERS = ["features/", "features/1/", "library/", "library/download/"]
IN_THE_API = ["features/", "feature/?at=1", "library/", "library/bees/", "library/download/"]


@pytest.fixture
def published():
    tree = Tree.launched([1], [2]).finish()
    tree.press(act="publish_library")
    return tree


def test_only_a_projects_readers_see_its_features_and_its_library(published):
    api = f"/api/v1/projects/{published.project.slug}/"
    open_urls = [*map(published.url, FOR_READERS), *(api + each for each in IN_THE_API)]
    owners_urls = [published.feature_url("1"), f"{api}splits/", f"{api}feature/choices/?at=1"]

    def opened(client):
        return [url for url in open_urls + owners_urls if client.get(url).status_code == 200]

    assert opened(published.client) == open_urls + owners_urls
    assert opened(published.add("olive", "observer")) == open_urls
    assert opened(Client()) == opened(client_of("eve")) == []
    published.make_public()
    assert opened(Client()) == opened(client_of("eve")) == open_urls
    Project.objects.update(is_taken_down=True)
    assert opened(Client()) == []


def test_a_library_is_linked_wherever_an_app_would_be_opened(published):
    published.make_public()
    library, slug = published.url("library/"), published.project.slug
    for url in (published.url(), "/directory/?stage=published", f"/join/{slug}/"):
        links = Page(Client().get(url)).links
        assert library in links and f"/a/{slug}/" not in links
    assert library not in Page(Client().get("/directory/?stage=building")).links
    text = Page(Client().get(library)).text
    assert "Adds 2" in text and "Given n: 10, it gives n: 12." in text


def test_what_is_not_there_is_not_found(build):
    tree = Tree.split_in_two()
    for url in (tree.url("features/3/"), tree.url("features/%00/"), f"/p/{build.project.slug}/library/"):
        assert tree.page(url).status == 404
    assert "Nothing is published yet" in tree.page(tree.url("library/")).text
    assert "no such feature" in tree.page(tree.feature_url("%00")).text
    assert "has not been split" in tree.page(f"/p/{build.project.slug}/features/").text


def test_readers_see_a_split_once_it_is_approved_and_reasons_that_were_given_in_public():
    tree = Tree.started()
    tree.accept("split", FIRST_SPLIT)
    tree.press({"reason": "Said in private"}, act="refuse_split")
    tree.make_public().accept("split", FIRST_SPLIT)
    assert "Ones" not in Client().get(tree.url("features/")).text
    tree.press({"reason": "Said in public"}, act="approve_split")
    text = Page(Client().get(tree.url("features/"))).text
    assert "Ones" in text and "0 of 2 done" in text and "Said in public" in text and "Said in private" not in text

    tree.decide("undo_split", "1", "Too big")
    assert "Too big" in Client().get(tree.url("features/1/")).text
    tree.decide("undo_split", "")
    tree.accept("split", FIRST_SPLIT)
    tree.press(act="approve_split")
    assert "Too big" not in Client().get(tree.url("features/1/")).text


@pytest.mark.slow
def test_no_page_or_act_of_an_apps_breaks_on_a_library(published):
    project = published.project
    names = {"slug": project.slug, "project_id": project.id, "object_id": project.id, "number": 1}
    for route in (each for each in routes() if each.parameters and set(each.parameters) <= names.keys()):
        if "events" not in route.name:
            assert published.client.get(route.url(names)).status_code < 500
    fields = {"hash": "x", "cell": 1, "to": "design", "dispute": 1, "test_is_wrong": "yes", "release": 1, "switch": 1}
    fields |= {"audience": "visitor", "words": "Other", "script": "Ann sees “X”.", "name": "x", "bee": "X"}
    for act in ACTS.keys() - {"make_public", "redesign", "allow_models"}:
        assert published.act(act, **fields | {"words": "" if act == "approve" else "Other"}).status_code == 400, act
    assert published.next == "live"


def test_a_long_library_is_shown_a_page_at_a_time(published, monkeypatch):
    monkeypatch.setattr("apps.goals.offering._A_PAGE", 1)
    first, second = (published.page(published.url(f"library/?page={number}")).text for number in (1, 2))
    assert ("Adds 1" in first, "Adds 2" in first, "Adds 2" in second) == (True, False, True)


def test_hostile_words_stay_text_from_the_split_to_the_download():
    def visit():
        slug = tree.project.slug
        urls = [
            tree.admin_url,
            *map(tree.feature_url, tree.states),
            tree.url(),
            tree.url("features/"),
            tree.url("library/"),
        ]
        pages = [tree.page(url) for url in [*urls, *(tree.url(f"features/{at}/") for at in tree.states if at)]]
        assert [(page.status, "marquee" in page.tags) for page in pages] == [(200, False)] * len(pages)
        for address in ("splits/", "features/", "feature/"):
            assert tree.client.get(f"/api/v1/projects/{slug}/{address}").status_code == 200
        return "".join(page.text for page in pages)

    def reworded(files, **words):
        return {path: content | words for path, content in files.items()}

    tree = Tree.started()
    parts = [part(HOSTILE, f"add-{k}", small=True) for k in (1, 2)]
    tree.accept(
        "split",
        reworded(split(*parts), name=HOSTILE, summary=HOSTILE) | reworded(call(1) | call(2), description=HOSTILE),
    )
    assert MARKUP in visit()
    tree.press({"reason": MARKUP}, act="approve_split")
    for k in (1, 2):
        tree.accept(f"design {k}", design(k) | reworded(contract(k), description=HOSTILE, rules=[HOSTILE]))
        tree.accept(f"tests Add{k}Bee", suite(k))
        tree.accept(f"bee Add{k}Bee", code(k))
        tree.accept(f"review {k}", reworded(REVIEW, summary=HOSTILE, remarks=[HOSTILE]))
    visit()
    tree.press(act="publish_library")
    visit()
    assert tree.client.get(tree.url("library/download/")).status_code == 200


def test_a_library_is_made_split_and_published_through_the_api():
    ann = Caller("ann").start("Ways to add", is_library=True)
    ann.answer(split(part("Ones", "add-1", small=True), part("Twos", "add-2", small=True)) | call(1) | call(2))
    (proposal,) = ann.rows("{}splits/")
    assert ann.next == "split" and proposal["features"][1]["examples"][0]["steps"] == ["Given n: 10, it gives n: 12."]
    ann.act("approve_split", 409, hash="0")
    ann.act("approve_split", hash=proposal["hash"])
    for k in (1, 2):
        ann.answer(design(k))
    for files in (suite(1) | suite(2), code(1) | code(2), REVIEW, REVIEW):
        assert ann.answer(files)["status"] == "accepted"
    assert [(each["path"], each["done"], each["leaves"]) for each in ann.rows("{}features/")] == [
        ("", 2, 2),
        ("1", 1, 1),
        ("2", 1, 1),
    ]
    assert ann.get("{}feature/?at=2")["bees"] == [{"name": "Add2Bee", "description": "Adds 2", "status": "done"}]
    assert ann.get("{}feature/")["decisions"][0]["hash"] == proposal["hash"]
    choices = ann.get("{}feature/choices/?at=2")
    assert (choices["undoing"]["bees"], choices["review"]["summary"]) == (1, "It adds.")

    ann.get("{}library/", 404)
    release = ann.get("{}offer/")["release"]
    ann.act("publish_library", release=release["number"], hash=release["hash"])
    assert ann.get("{}library/") == release and ann.rows("{}releases/")[0]["is_live"]
    assert ann.get("{}")["library"].endswith(f"/p/{ann.slug}/library/")
    assert [bee["calls"][0]["title"] for bee in ann.rows("{}library/bees/")] == ["Ten and 1", "Ten and 2"]
