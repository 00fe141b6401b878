"""Through the real cards, splits and publication."""

import pytest

from apps.goals.publishing import publish_library
from apps.swarm.founding import start_project
from apps.swarm.progress import Progress
from tests.goals.growing import TYPES, Tree, call, contract, each, part, split
from tests.nectar.books import awards_of, findings, person, trophies_of


def helper(tree, name):
    tree.add(name)
    return Tree(name, project=tree.project)


def publish(tree):
    release = Progress(tree.project).unpublished
    publish_library(release=release, by=tree.owner, approved_hash=release.content_hash)


@pytest.mark.slow
def test_a_library_pays_its_scout_once_and_for_the_height_that_stands(quick_gate):
    tree = Tree(project=start_project(goal="Ways to add", by=person("ann"), is_library=True)).make_public()
    sue, dee = helper(tree, "sue"), helper(tree, "dee")
    halves = split(part("One", "add-1", small=True), part("Two", "add-2", small=True)) | each(call, [1, 2])
    sue.accept("split", halves)
    assert awards_of(sue.owner) == []
    tree.decide("approve_split")
    tree.decide("undo_split")
    sue.accept("split", halves)
    tree.decide("approve_split")
    assert awards_of(sue.owner) == [("split", 6000)]
    for k in (1, 2):
        dee.accept(f"design {k}", TYPES | contract(k))
    publish(tree.finish())
    assert [cause for cause, _amount in awards_of(dee.owner)] == ["design", "design", "bonus"]
    assert awards_of(sue.owner)[:2] == [("split", 6000), ("height", 1500)]
    assert trophies_of(sue.owner) == {"pioneer", "first_drop", "scout", "founding_bee", "heart_of_the_hive"}
    assert "builder" in trophies_of(dee.owner) and findings() == set()


def test_an_owners_launch_earns_nothing(quick_gate):
    Tree.launched([1], [2], is_public=True)
    assert awards_of(person("ann")) == []
