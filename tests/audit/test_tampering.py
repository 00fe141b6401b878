"""Each test starts from a project whose audit holds, changes one thing, and expects that thing to be named."""

import json
import logging
from datetime import UTC, datetime

import pytest
from django.db import transaction

from apps.accounts.models import User
from apps.audit import links, readers
from apps.audit.entries import SITE
from apps.beehub.artifacts import Provenance, store_artifacts
from apps.beehub.models import Artifact
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.evidence.exporting import faults_in
from apps.hives.models import Hive, Release
from apps.hives.releases import create_release
from apps.projects.changes import changing, create_project, delete_project
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.registry.chain import append, head_of
from apps.registry.models import Anchor, Body, Entry, Seal
from apps.registry.sealing import seal_site
from tests.audit.exporting import audit, audit_stored, codes, export, note, records_in, sign_again_from, signed_again


@pytest.fixture
def owner(db):
    return User.objects.create(username="ann")


@pytest.fixture
def project(owner):
    """Entries: 1 created, 2 moves, 3 and 4 releases, 5 live, 6 the owner's own, 7 an answer. All are sealed."""
    create_project(goal="A neighbour", by=owner)
    project = create_project(goal="A list", by=owner)
    with changing(project):
        move(Cell(project=project, kind="plan"), "open")
    with changing(project):
        for text in ("one", "two"):
            release = create_release(project, store_artifacts(project, {"style.css": text}, Provenance(owner)), [])
        Hive.objects.create(project=project, kind="live", release=release)
    note(project, "release.live", release=2, hash=release.content_hash)
    note(project, "records.exported", collection="diary")
    note(project)
    report = audit(export(project, owner))
    assert report.holds and (report.chains[0].entries, report.chains[0].sealed) == (7, 7)
    assert audit_stored().holds and faults_in([project]) == []
    with in_projects(project.id):
        yield project


def entry(project, number):
    return Entry.objects.filter(chain=project.id, number=number)


def body(project, number):
    return Body.objects.filter(entry__in=entry(project, number))


def named(project, **options):
    """What an outsider's audit names. The data folder's must name the same."""
    found = {(each.code, each.number) for each in audit(export(project), **options).findings}
    assert {code for code, _number in found} <= codes(audit_stored(**options))
    return found


@pytest.mark.parametrize(
    "change",
    [
        {"at": datetime(2020, 1, 1, tzinfo=UTC)},
        {"readers": "owner"},
        {"body_hash": "0" * 64},
        {"previous": "0" * 64},
        {"hash": "0" * 64},
        {"signature": "0" * 128},
        {"signature": "not hex"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_changed_entry(project, change):
    entry(project, 7).update(**change)
    assert ("entry.changed", 7) in named(project)


def test_a_changed_kind_or_body(project):
    entry(project, 1).update(kind="answer.submitted")
    body(project, 7).update(text="{}")
    assert named(project) == {("body.changed", 1), ("body.changed", 7)}


@pytest.mark.parametrize("number", [1, 6])
def test_a_dropped_entry(project, number):
    entry(project, number).delete()
    assert named(project) == {("entry.missing", number)}


def test_entries_swapped_in_the_database(project):
    for before, after in [(6, 99), (1, 6), (99, 1)]:
        entry(project, before).update(number=after)
    assert {("entry.changed", 1), ("entry.changed", 6)} <= named(project)


def test_entries_sent_out_of_order(project):
    records = records_in(export(project))
    records[7], records[8] = records[8], records[7]
    assert [(each.code, each.number) for each in audit(signed_again(records)).findings] == [
        ("entry.missing", 6),
        ("entry.order", 6),
    ]


def test_an_entry_forged_with_another_key(project, settings):
    ours, settings.REGISTRY_SIGNING_KEY = settings.REGISTRY_SIGNING_KEY, "11" * 32
    note(project)
    settings.REGISTRY_SIGNING_KEY = ours
    assert named(project) == {("entry.changed", 8)}


def test_a_well_signed_entry_from_another_history(project):
    records = records_in(export(project))
    sign_again_from(project.id, 6)
    records[7] = records_in(export(project))[7]
    assert [(each.code, each.number) for each in audit(signed_again(records)).findings] == [("entry.link", 7)]


def test_a_cut_tail_stays_named_however_the_chain_grows(project):
    entry(project, 7).delete()
    assert named(project) == {("history.cut", 7)}
    note(project)
    note(project)
    seal_site()
    assert named(project) == {("history.rewritten", 7)}


def test_a_history_signed_again_with_the_key(project):
    sign_again_from(project.id, 1)
    assert named(project) == {("history.rewritten", 7)}


def test_a_chain_removed_whole(project):
    Entry.objects.filter(chain=project.id).delete()
    assert ("chain.missing", None) in named(project)


def test_a_project_that_vanishes_unless_it_was_deleted(project, owner):
    earlier = export(project)
    delete_project(project=project, by=owner)
    report = audit_stored(since=earlier)
    assert report.holds and "was deleted" in report.whole.notes[0]
    Body.objects.filter(entry__kind="project.deleted").delete()
    assert "chain.missing" in codes(audit_stored(since=earlier))
    Entry.objects.exclude(chain=SITE).delete()
    Project.objects.all().delete()
    assert "chain.missing" in codes(audit_stored())


def _seal_afresh():
    """What only the holder of the keys can do."""
    Entry.objects.filter(chain=SITE, number__gt=1).delete()
    Anchor.objects.update(number=0, hash="")
    Seal.objects.update(number=0)
    seal_site()


def test_a_rewrite_by_the_keys_holder_needs_an_earlier_export(project):
    earlier = export(project)
    note(project)
    assert audit(export(project), since=earlier).holds
    sign_again_from(project.id, 6)
    _seal_afresh()
    assert named(project) == set()
    assert named(project, since=earlier) == {("history.forked", 6), ("history.forked", 2)}


def test_a_cut_by_the_keys_holder_needs_an_earlier_export(project):
    note(project)
    earlier = export(project)
    entry(project, 8).delete()
    _seal_afresh()
    assert named(project) == set()
    assert {("history.cut", 8), ("seal.older", None)} <= named(project, since=earlier)


def test_two_members_shown_two_histories_of_a_private_project(project, owner):
    with transaction.atomic():
        note(project, model="one")
        first = export(project, owner)
        transaction.set_rollback(True)
    note(project, model="another")
    second = export(project)
    assert audit(first).holds and audit(second).holds and audit(export(project, owner), since=second).holds
    for one, other in [(first, second), (second, first)]:
        (finding,) = audit(one, since=other).chains[0].findings
        assert finding.number == 8 and "two histories" in finding.sentence
    assert audit(export(None), since=second).holds and codes(audit(export(None), since=first)) == {"history.forked"}


def test_another_chain_under_the_same_address(project, owner):
    earlier = export(project)
    Project.objects.filter(id=project.id).update(slug="aside")
    assert codes(audit(export(create_project(goal="A twin", by=owner, slug=project.slug)), since=earlier)) == {
        "history.forked"
    }


def test_a_site_with_other_keys(project, owner, settings):
    earlier = export(project)
    fingerprint = audit(earlier).fingerprint
    assert audit(earlier, key=fingerprint).holds
    ours, settings.REGISTRY_SIGNING_KEY = settings.REGISTRY_SIGNING_KEY, "11" * 32
    for rows in (Entry.objects.filter(chain=SITE), Seal.objects.all(), Anchor.objects.all()):
        rows.delete()
    sign_again_from(project.id, 1)
    assert audit(later := export(project)).holds
    assert codes(audit(later, key=fingerprint)) == {"keys.unpinned"}
    assert codes(audit(later, since=earlier)) == {"keys.changed"}
    settings.REGISTRY_SIGNING_KEY = ours
    assert faults_in([project]) == ["The site's keys are not the ones that were expected."]


def test_a_changed_announcement_of_the_keys(project):
    founding = Body.objects.get(entry__kind="site.founded")
    founding.text = json.dumps(json.loads(founding.text) | {"sealing": links.new_sealing_key()[0].hex()})
    founding.save()
    assert {("keys.forged", None), ("seal.forged", None)} <= named(project)


def test_a_seal_made_with_another_key(project):
    Seal.objects.update(signature=links.seal(links.new_sealing_key()[1], head_of(SITE)[1]))
    assert named(project) == {("seal.forged", None)}


def test_a_seal_removed(project):
    Seal.objects.update(number=0)
    assert named(project) == {("seal.missing", None)}


def test_an_anchor_moved_back_to_hide_a_cut_is_never_sealed_over(project, caplog):
    entry(project, 7).delete()
    Anchor.objects.filter(chain=project.id).update(number=6, hash=entry(project, 6).get().hash)
    assert named(project) == {("anchor.forged", None)}
    note(project)
    with caplog.at_level(logging.ERROR, "apps.registry.sealing"):
        seal_site()
    assert named(project) == {("anchor.forged", None)} and Seal.objects.get().number == 2


def test_a_cut_with_every_anchor_removed_to_hide_it(project):
    entry(project, 7).delete()
    Anchor.objects.all().delete()
    assert codes(audit_stored()) == {"anchor.forged"} and faults_in([project])


def test_an_anchor_left_out(project):
    records = records_in(export(project))
    records[1]["anchor"] = None
    assert codes(audit(signed_again(records))) == {"anchor.missing"}


def test_a_public_body_erased_or_withheld(project):
    records = records_in(export(project))
    records[8]["body"] = "withheld"
    assert codes(audit(signed_again(records))) == {"body.hidden"}
    body(project, 7).delete()
    assert named(project) == {("body.hidden", 7)}


def test_a_public_entry_signed_as_a_private_one(project, owner, monkeypatch):
    with monkeypatch.context() as lying:
        lying.setitem(readers.READERS, "cells.moved", readers.Readers.OWNER)
        with changing(project):
            move(Cell.objects.get(), "done")
    assert codes(audit(export(project))) == {"cell.differs"}
    assert "body.misfiled" in codes(audit(export(project, owner)))


def test_a_private_body_is_withheld_or_erased_with_no_fault_unless_it_is_the_readers(project, owner):
    records = records_in(export(project, owner))
    records[7]["body"] = "withheld"
    assert codes(audit(signed_again(records))) == {"body.hidden"}
    before = audit(export(project))
    body(project, 6).delete()
    after = audit(export(project))
    assert [(each.holds, each.chains[0].withheld, each.chains[0].erased) for each in (before, after)] == [
        (True, 1, 0),
        (True, 0, 1),
    ]


@pytest.mark.parametrize(
    ("code", "tamper"),
    [
        ("cell.differs", lambda project: Cell.objects.update(status="done")),
        ("cell.missing", lambda project: Cell.objects.all().delete()),
        ("cell.unrecorded", lambda project: Cell.objects.create(project=project, kind="review", status="done")),
        ("release.differs", lambda project: Release.objects.filter(number=1).update(content_hash="0")),
        ("release.differs", lambda project: Release.objects.filter(number=1).delete()),
        ("release.live", lambda project: Hive.objects.update(release=Release.objects.get(number=1))),
        ("release.live", lambda project: Hive.objects.all().delete()),
        ("release.files", lambda project: Artifact.objects.filter(text="two").update(text="other")),
    ],
)
def test_live_state_changed_in_the_database(project, code, tamper):
    tamper(project)
    assert named(project) == {(code, None)}


@pytest.mark.parametrize(
    ("code", "kind", "facts"),
    [
        ("cell.move", "cells.moved", {"plan": ["stuck", "waiting", "open"]}),
        ("release.order", "release.created", {"release": 9, "hash": "0"}),
        ("release.unchecked", "release.live", {"release": 2, "hash": "0"}),
        ("body.misshapen", "cells.moved", ["plan"]),
        ("body.misshapen", "release.live", {"release": {}}),
    ],
)
def test_a_well_signed_entry_that_breaks_the_rules(project, code, kind, facts):
    append(project.id, kind, facts)
    assert (code, 8) in named(project)


def test_a_state_that_is_left_out_or_edited_in_the_file(project):
    content = export(project)
    assert codes(audit(content.replace(project.slug.encode(), b"other"))) == {"export.changed"}
    records = records_in(content)
    del records[-2]["sections"]["cells"]
    assert codes(audit(signed_again(records))) == {"state.misshapen"}


def test_files_that_are_not_the_releases(project, owner):
    records = records_in(export(project, owner, files=True))
    assert records[-2]["files"] == {"style.css": "two"} and audit(signed_again(records)).holds
    records[-2]["files"] = {"style.css": "one"}
    assert codes(audit(signed_again(records))) == {"release.files"}


def test_a_published_release_that_fails_the_gate(project, owner):
    content = export(project, owner, files=True)
    assert audit(content).holds and codes(audit(content, reverify=True)) == {"release.fails"}
