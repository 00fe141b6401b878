"""Going back to an earlier release, and forward again."""

import pytest
from django.http import Http404

from apps.accounts.models import User
from apps.evidence.exporting import faults_in
from apps.governance.models import Decision
from apps.projects.changes import Refused
from apps.projects.scope import in_projects
from apps.registry.models import Entry
from apps.releases.models import KeptPage
from apps.releases.publishing import undo_release
from apps.releases.sweeping import forget_removed as sweep
from tests.apps import NUMBER, TEXT, shape
from tests.releases.versions import RENAME, RENAMED, WIDER, version


@pytest.fixture
def renamed(live):
    """Since the migration, one note was left alone, one edited, one removed and one added."""
    live.publish(version())
    live.fill([{"id": name, "text": name} for name in ("same", "edited", "removed")])
    live.publish(version(RENAMED, migration=RENAME))
    live.put("edited", title="Retitled", done=True)
    live.do("DropHoney", id="removed")
    live.put("added", title="New")
    return live


def test_undo_does_to_each_record_what_it_said(renamed):
    said = renamed.undo()
    assert renamed.records() == {"same": {"text": "same"}, "edited": {"text": "edited", "done": True}}
    assert "1 converted record returns to its old form." in said
    assert "1 converted record was edited since." in said
    assert "1 record was added or edited since and does not fit the earlier version, so it is set aside." in said


def test_going_forward_again_brings_everything_back_in_order(renamed):
    before = list(renamed.records().items())
    for _time in range(2):
        renamed.undo()
        assert "1 record that the undo set aside comes back" in renamed.redo()
        assert list(renamed.records().items()) == before


def test_going_forward_keeps_what_people_did_after_the_undo(renamed):
    renamed.undo()
    renamed.put("edited", text="edited", done=False)
    renamed.do("DropHoney", id="same")
    renamed.put("added", text="has the id of one set aside")
    renamed.redo()
    assert renamed.records() == {
        "edited": {"title": "Retitled", "done": False},
        "added": {"title": "HAS THE ID OF ONE SET ASIDE"},
    }


def test_a_record_that_came_back_and_was_removed_stays_removed(renamed):
    renamed.undo()
    renamed.redo()
    renamed.do("DropHoney", id="added")
    renamed.undo()
    renamed.redo()
    assert "added" not in renamed.records()


def test_a_mended_migration_converts_afresh_and_still_brings_back_what_was_set_aside(renamed):
    renamed.undo()
    renamed.publish(version(RENAMED, migration=RENAME.replace(".toUpperCase()", "")))
    assert [each["title"] for each in renamed.records().values()] == ["same", "edited", "New"]
    assert renamed.history.ahead == []


def test_a_field_that_the_old_type_lacks_is_kept_until_it_has_a_place_again(live):
    live.publish(version())
    live.publish(version(WIDER))
    live.put("plain", text="fits")
    live.put("ranked", text="one", rank=1)
    said = live.undo()
    assert "1 record stays as it is. 1 record stays, without what the earlier version has no place for (“rank”)" in said
    assert live.records()["ranked"] == {"text": "one"}
    live.put("ranked", text="two")
    live.publish(version(WIDER, view="Mended"))
    assert live.records() == {"plain": {"text": "fits"}, "ranked": {"text": "two", "rank": 1}}


def test_a_converted_record_returns_even_if_its_new_form_would_fit(live):
    euros, cents = (shape("id", "price", id=TEXT, price=price) for price in (NUMBER, {"type": "integer"}))
    live.publish(version(euros))
    live.put("a", price=1.5)
    live.publish(version(cents, migration="return { ...payload, price: payload.price * 100 };", takes=euros))
    live.undo()
    assert live.records() == {"a": {"price": 1.5}}


def test_each_undo_goes_one_release_further_back(renamed):
    renamed.publish(version(shape("id", "title", **RENAMED["properties"], rank=NUMBER)))
    renamed.put("same", title="SAME", rank=3)
    before = renamed.records()
    renamed.undo()
    renamed.undo()
    assert (renamed.records()["same"], renamed.history.behind) == ({"text": "same"}, [])
    renamed.redo()
    renamed.redo()
    assert (renamed.records(), renamed.history.ahead) == (before, [])


def test_an_undo_is_the_owners_decision_and_counts_once(renamed):
    project, switch = renamed.project, renamed.history.behind[-1]
    with pytest.raises(Http404):
        undo_release(project=project, by=User.objects.create(username="bob"), switch_id=switch.id)
    assert renamed.hive.release_id == switch.after_id
    renamed.undo()
    with pytest.raises(Refused, match="has changed since"):
        undo_release(project=project, by=renamed.owner, switch_id=switch.id)
    with in_projects(project.id):
        assert Decision.objects.get(kind="release.undone").reason == "From release 2 back to release 1"
    assert (Entry.objects.filter(kind="release.undone").count(), faults_in([project])) == (1, [])


def test_the_earlier_forms_of_a_removed_record_are_forgotten_and_no_others(renamed):
    def kept():
        sweep()
        with in_projects(renamed.project.id):
            return {was["id"] for page in KeptPage.objects.all() for _added, was, _became in page.entries}

    before = renamed.records()
    assert kept() == {"same", "edited"}
    renamed.undo()
    assert kept() == {"same", "edited", "added"}
    renamed.redo()
    assert renamed.records() == before
