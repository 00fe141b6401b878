import json

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from apps.catalogue.listing import set_listed, stock_all
from apps.formats.app import App
from apps.graph import nodes
from apps.graph.deriving import design_edges, part_at
from apps.hives.faults import note_faults
from apps.projects.scope import in_projects
from apps.releases.history import live_hive
from apps.skills.library import shipped
from tests.catalogue.hub import bee_of, published, reusing
from tests.goals.growing import Tree
from tests.graph.exploring import HUB, edges, everything, forking, graph_of, near, node
from tests.memory.lessons import ADD, with_a_cured_bee, with_a_cured_design
from tests.swarm.building import HIDDEN, Build, Page

BUILDER = f"skill:builder@{shipped()['builder'].version}"


def test_a_bee_has_the_same_edges_in_its_project_and_in_beehub(build):
    published(with_a_cured_bee(build))
    bee, title = node(build, "CleanTitleBee"), node(build, "TitleHoney")
    found = edges(HUB, bee)
    assert found == edges(graph_of(build), bee, "ann")
    assert found >= {
        (BUILDER, "uses", bee),
        (bee, "consumes", title),
        (bee, "produces", title),
        (node(build, "AddTaskDance"), "contains", bee),
        (bee, "failed_with", "error:wrong"),
        (bee, "tested_by", node(build, "CleanTitleBee@1", "test")),
    }


@pytest.mark.slow
def test_each_edge_is_found_from_both_ends_and_no_hidden_test_is_a_node(build):
    published(with_a_cured_bee(with_a_cured_design(build)))
    for graph in (HUB, graph_of(build)):
        whole = everything(graph, "ann")
        for edge in (edge for each in whole.values() for edge in each["edges"]):
            assert edge in whole[edge["start"]["id"]]["edges"] and edge in whole[edge["end"]["id"]]["edges"]
        assert {each["node"]["kind"] for each in whole.values()} == set(nodes.Kind)
        assert (node(build, "AddTaskDance"), "failed_with", "error:format") in edges(graph, "error:format", "ann")
        said = json.dumps(whole)
        assert "Spaces in front go" in said and not any(test in said for test in HIDDEN) and "trim()" not in said


def test_a_bee_depends_on_those_whose_results_it_is_given():
    def step(name, following, **more):
        return {"id": name, "alias": f"{name}Bee", "description": name, "onSuccess": following} | more

    steps = [step("A", "B"), step("B", "C"), step("C", "D", **{"with": {"n": "${steps.A.n}"}}), step("D", "A")]
    sides = {"A": ("In", "One"), "B": ("One", "Two"), "C": ("In", "Three"), "D": ("Two", "Four")}
    files = {f"bees/{k}Bee/contract.json": {"description": k, "input": i, "output": o} for k, (i, o) in sides.items()}
    del steps[-1]["onSuccess"]
    files[ADD] = {"description": "Four", "steps": steps}
    parts = {part: nodes.Node(*part) for part in map(part_at, files)}
    found = design_edges(App.parse({path: json.dumps(each) for path, each in files.items()}), parts)
    depending = {each.source.name[0] + each.target.name[0] for each in found if each.relation == "depends_on"}
    assert depending == {"BA", "CA", "DB"}


@pytest.mark.slow
def test_reuse_joins_projects_while_both_are_public(source):
    user, fork = reusing(source, "cy").until("live"), forking(source)
    bee, dance = node(source, "CleanTitleBee"), node(user, "AddTaskDance")
    reused, forked = (
        (node(user, "CleanTitleBee"), "reused_from", bee),
        (node(fork, "CleanTitleBee"), "improved_from", bee),
    )
    assert reused in edges(graph_of(user), reused[0], "cy") and forked in edges(HUB, bee) & edges(HUB, forked[0])
    assert (dance, "contains", bee) not in edges(HUB, bee)
    published(user)
    assert (dance, "contains", bee) in edges(HUB, bee) & edges(HUB, dance)
    set_listed([bee_of(source)], False)
    assert not near(HUB, bee)["node"]["is_listed"] and not near(graph_of(source), bee, "ann")["node"]["is_listed"]
    source.act("make_private")
    assert f":{source.project.slug}/" not in json.dumps([everything(HUB), everything(graph_of(user), "cy")])


@pytest.mark.slow
def test_only_the_owner_sees_where_the_live_app_went_wrong(source):
    step = {"dance": "AddTaskDance", "step": "clean", "code": "crashed", "detail": "TypeError: Zanzibar"}
    with in_projects(source.project.id):
        note_faults(live_hive(), [{"status": "failed", "detail": "", "steps": [step]}])
    source.add("max")
    failed = {(node(source, name), "failed_with", "error:crash") for name in ("CleanTitleBee", "AddTaskDance")}
    assert edges(graph_of(source), "error:crash", "ann") == failed
    assert edges(graph_of(source), "error:crash", "max") == edges(HUB, "error:crash") == set()


def queries(client, url, node_id):
    with CaptureQueriesContext(connection) as made:
        assert client.get(url, {"node": node_id}).status_code == 200
    return len(made)


@pytest.mark.slow
def test_the_number_of_queries_does_not_grow_with_the_graph(build):
    source, reader = published(with_a_cured_bee(build)), Build("dee").until("architect")
    published(reusing(source, "cy"))
    asked = [
        BUILDER,
        "error:wrong",
        *(node(source, name) for name in ("CleanTitleBee", "TitleHoney", "AddTaskDance")),
    ]

    def counts():
        pages = ((Client(), f"/{HUB}"), (source.client, f"/p/{source.project.slug}/graph/"))
        assert reader.card
        with CaptureQueriesContext(connection) as made:
            assert reader.card
        return [len(made), *(queries(client, url, each) for client, url in pages for each in asked)]

    before, size = counts(), len(edges(HUB, node(source, "CleanTitleBee")))
    published(reusing(source, "eve"))
    forking(source)
    published(with_a_cured_bee(Build("fay")))
    assert counts() == before and len(edges(HUB, node(source, "CleanTitleBee"))) == size + 2


@pytest.mark.slow
def test_a_librarys_many_neighbours_are_paged_and_cut(quick_gate, monkeypatch):
    (library := Tree.launched([1, 2, 3], [4, 5, 6])).finish().press(act="publish_library")
    library.make_public()
    stock_all()
    monkeypatch.setattr("apps.graph.views._ON_A_PAGE", 4)
    # Its types were imported, so BeeHub does not list them.
    bee, takes, gives = (node(library, name) for name in ("Add2Bee", "NumberHoney", "SumHoney"))
    assert edges(graph_of(library), bee, "ann") == edges(HUB, bee) | {
        (bee, "consumes", takes),
        (bee, "produces", gives),
    }
    assert len(edges(graph_of(library), takes, "ann")) == 6

    def follow(page, word):
        return Page(Client().get(f"/{HUB}" + next(link for link in page.links if word in link)))

    first = Page(Client().get(f"/{HUB}", {"node": BUILDER}))
    assert "and 2 more" in first.text
    assert follow(follow(first, "only=uses"), "page=2").tags.count("title") == 1 + 2 * 2
    monkeypatch.setattr(nodes, "MOST_EDGES", 5)
    assert len((cut := near(HUB, BUILDER))["edges"]) == 5 and cut["is_cut"]


@pytest.mark.parametrize(
    "wanted",
    ["bee", "bee:", "wasp:a/b", "error:odd", "error:a/wrong", "skill:builder@0", "bee:\0/x", "test:a/b@1", "x" * 90],
)
def test_what_is_no_node_is_missing(build, wanted):
    for url in (f"/{HUB}", f"/p/{build.project.slug}/graph/"):
        assert build.client.get(url, {"node": wanted}).status_code == 404


def test_an_empty_graph_and_a_fruitless_search_say_so(build):
    for url, said in (
        (f"/{HUB}", "its parts appear here"),
        (f"/p/{build.project.slug}/graph/", "Nothing is drawn yet"),
    ):
        assert said in build.page(url).text and "Nothing here matches" in build.page(f"{url}?q=okapi%00").text
