import json

import pytest

from apps.accounts.owner import site_owner
from apps.catalogue import listing
from apps.catalogue.access import listed_items, public_items, public_versions, reusable_versions
from apps.catalogue.listing import set_listed, stock_all
from apps.catalogue.models import Item, Version
from apps.cells.lifecycle import reopen
from apps.moderation.listings import put_back, take_down
from apps.projects.changes import changing
from apps.releases.models import Switch
from apps.swarm import verdicts
from apps.swarm.copying import copy_app
from tests.catalogue.hub import NEWER_BEE, bee_of, published, republished
from tests.swarm.building import BEE, FILES, Build


def test_only_a_public_projects_live_release_is_listed(build):
    build.until("publish")
    stock_all()
    assert not Item.objects.exists()
    build.make_public()
    stock_all()
    assert not Item.objects.exists()
    build.until("live")
    stock_all()
    names = set(listed_items().values_list("kind", "name"))
    assert {("bee", "CleanTitleBee"), ("honey", "TitleHoney"), ("dance", "AddTaskDance")} <= names
    assert ("bee", "TasksScreenBee") not in names
    version = bee_of(build).current
    assert (version.number, version.licence, version.files[BEE]) == (1, "MIT", FILES[BEE])
    assert version.makers[BEE]["skill"].startswith("builder ")
    assert 0 < version.strength["noticed"] <= version.strength["mutants"]
    assert listed_items().get(name="AddTaskDance").current.calls == ["CleanTitleBee"]


def test_what_stops_being_public_goes_at_once_and_comes_back_as_it_was(source):
    before = set(public_versions())
    take_down(project=source.project, by=site_owner(), reason="Spam")
    assert not public_items() and not public_versions() and not reusable_versions()
    stock_all()
    put_back(project=source.project, by=site_owner())
    stock_all()
    assert set(public_versions()) == before
    source.act("make_private")
    assert not public_items() and not public_versions() and not reusable_versions()


@pytest.mark.slow
def test_a_change_makes_a_version_of_only_what_changed_and_an_undo_brings_the_first_back(source):
    count = Version.objects.count()
    current = bee_of(republished(source)).current
    assert (current.number, current.files[BEE], Version.objects.count()) == (2, NEWER_BEE[BEE], count + 1)
    assert list(reusable_versions()) == [current]
    source.act("undo", switch=source.rows(Switch)[-1].id)
    stock_all()
    assert (bee_of(source).current.number, Version.objects.count()) == (1, count + 1)


@pytest.mark.slow
def test_a_copy_lists_nothing(source):
    bob = Build("bob")
    copy = Build("bob", project=copy_app(source=source.project, by=bob.owner))
    verdicts.inspect_all()
    published(copy)
    assert {item.project for item in Item.objects.all()} == {source.project}


@pytest.mark.slow
def test_a_delisted_bee_keeps_its_page_and_cannot_be_taken(source):
    set_listed([bee := bee_of(source)], False)
    assert bee in public_items() and bee not in listed_items() and not reusable_versions()


@pytest.mark.slow
def test_a_bee_cannot_be_taken_while_its_hidden_tests_judge_a_builder(source):
    (version,) = reusable_versions()
    assert version.hidden and len(json.loads(version.files["bees/CleanTitleBee/tests.json"])["examples"]) > 3
    with changing(source.project):
        reopen(source.cell("bee"))
    assert version in public_versions() and not reusable_versions()


@pytest.mark.slow
def test_a_release_that_cannot_be_read_keeps_no_other_out(build, monkeypatch, caplog):
    for each in (build, Build("bob")):
        each.until("live").make_public()
    readers = iter([lambda *given: 1 / 0, listing.contents_of])
    monkeypatch.setattr(listing, "contents_of", lambda *given: next(readers)(*given))
    stock_all()
    assert listed_items().filter(kind="bee").count() == 1 and "could not be listed" in caplog.text
