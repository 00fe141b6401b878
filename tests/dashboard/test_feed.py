import re

import pytest

from apps.accounts.models import User
from apps.audit.readers import READERS
from apps.dashboard.feed import LABELS, SENTENCES, UNTOLD, project_feed, site_feed
from apps.projects.changes import changing, record
from apps.registry.chain import append
from apps.registry.models import Body
from apps.teams.members import volunteer
from tests.swarm.building import ANSWERS, Build

SITES_OWN = {"site.founded", "heads.anchored", "key.registered", "key.revoked", "nectar.entered", "project.deleted"}
PRIVATE_MATTERS = r"records?\.|app\.|autopilot\.|invitation\.|faults\."


def note(build, kind, **facts):
    with changing(build.project):
        record(build.project, kind, actor=build.owner, **facts)


def heard(build, part, **window):
    return project_feed(build.project, part, **{"most": 200} | window)


def test_every_kind_that_is_recorded_has_a_label_and_a_sentence_or_is_left_out_on_purpose():
    assert set(READERS) - SITES_OWN == set(SENTENCES) | UNTOLD == set(LABELS)


@pytest.mark.parametrize("part", ["", "volunteer", "observer", "member", "owner"])
def test_a_reader_hears_only_what_their_part_allows(build, part):
    for kind in [*LABELS, "something.new"]:
        note(build, kind, reason="A secret", collection="secrets", tokens=12345, role="observer")
    events = heard(build, part)
    kinds = {event.kind for event in events}
    assert "release.published" in kinds and "something.new" not in kinds
    assert not any(re.search("secret|12345|%", event.sentence) for event in events)
    assert any(re.match(PRIVATE_MATTERS, kind) for kind in kinds) == (part == "owner")
    assert any(re.match(r"member\.|role\.", kind) for kind in kinds) == (part not in ("", "volunteer"))


def test_the_work_is_told_in_whole_sentences(build):
    volunteer(project=build.make_public().project, by=User.objects.create(username="vic"))
    build.paste(ANSWERS["scout"], model="100%(who)s")
    assert [(event.who, event.sentence, event.tone) for event in heard(build, "")] == [
        ("", "The plan and examples: checked and done.", "good"),
        ("ann", "ann handed in the Scout's answer, from 100%(who)s.", "plain"),
        ("vic", "vic came to help.", "plain"),
        ("", "The project became public.", "plain"),
        ("ann", "ann started the project.", "plain"),
    ]


def test_an_erased_entry_and_a_deleted_account_read_someone(build):
    heir = User.objects.create(username="bob")
    note(build, "ownership.transferred", about=heir.pk)
    heir.delete()
    Body.objects.filter(entry__kind="project.created").delete()
    told = [event.sentence for event in heard(build, "")]
    assert told == ["ann handed the project on to someone.", "Someone started the project."]


def test_a_window_is_full_however_many_entries_in_it_are_hidden(build):
    for kind in ["plan.approved", "record.added", "record.added"] * 3:
        note(build, kind)
    assert [event.number for event in heard(build, "", after=1, most=2)] == [3, 6]
    assert [event.number for event in heard(build, "", before=9, most=2)] == [6, 3]


def test_the_site_hears_only_listed_projects_and_only_as_an_outsider(build):
    note(build.make_public(), "record.added")
    note(Build("bob", "A private matter"), "plan.approved")
    newest, oldest = site_feed(), site_feed(after=0)
    assert [(event.project, event.kind) for event in oldest] == [
        (build.project, "project.created"),
        (build.project, "listing.approved"),
    ]
    assert newest == oldest[::-1]
    assert site_feed(after=oldest[0].position) == oldest[1:]


@pytest.mark.parametrize("person", ["ann", "7", [1], {"id": 1}, True, 1.5, -1])
def test_an_entry_that_names_nobody_by_number_reads_someone(build, person):
    with changing(build.project):
        append(build.project.id, "member.removed", {"actor": person, "about": person})
    assert heard(build, "owner")[0].sentence == "Someone removed someone from the project."
