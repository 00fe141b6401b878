"""Through the real cards, gate and pages."""

import pytest

from apps.cells.lifecycle import reopen
from apps.merit.reputation import START
from apps.merit.trophies import TROPHIES
from apps.nectar.access import own_record, site_books
from apps.nectar.models import Deed
from apps.nectar.reputations import reputation_of
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.review.queue import platform_fault
from apps.swarm import verdicts
from apps.swarm.copying import copy_app
from apps.swarm.pipeline import advance
from apps.teams.members import transfer
from tests.dispatch.asking import Helper
from tests.nectar.books import awards_of, findings, held, person, sweep, trophies_of
from tests.swarm.building import ANSWERS, BEE, FILES, SCREEN, UNTRIMMED_BEE, Build


def helper(build, name, role="member"):
    build.add(name, role)
    return Build(name, project=build.project)


def causes(name):
    return awards_of(person(name))


def answer_again(build, kind, by):
    with changing(build.project):
        reopen(build.cell(kind))
    advance(build.project)
    assert by.paste({BEE: FILES[BEE] + "\n// Again.\n"}).status == "accepted"


@pytest.mark.slow
def test_volunteers_build_a_public_app_and_a_copy_of_it_pays_nothing(build):
    people = {name: Helper(name) for name in ("vic", "tess", "rae")}
    people["vic"].take(build.make_public()).answer()
    assert causes("vic") == []
    build.press(act="approve")
    for name, role in (("vic", "architect"), ("tess", "tester"), ("vic", "builder"), ("rae", "reviewer")):
        assert people[name].take(build, roles=[role]).answer().status == "accepted"
    build.until("live")
    assert dict(causes("vic")) == {"plan": 6000, "design": 12000, "bee": 6000, "screen": 12000, "bonus": 36000}
    assert (causes("tess"), causes("rae")) == ([("tests", 6000), ("bonus", 6000)], [("review", 3000), ("bonus", 3000)])
    assert causes("ann") == [("owner", 2250)]
    record = own_record(person("vic"))
    assert (record.nectar, record.shares, record.reputation) == (64_800, 7_056_000, 3483)
    assert set(TROPHIES) - trophies_of(person("vic")) == {"busy_bee", "hive_owner", "trap_hunter", "guardian"}
    assert [each.code for each in own_record(build.owner).trophies if each.count] == ["hive_owner"]
    assert any(each.sentence == "Logic for “clean title”" for each in record.recent)

    answer_again(build, "bee", helper(build, "bo"))
    copy = Build("cy", project=copy_app(source=build.project, by=person("cy")))
    verdicts.inspect_all()
    answer_again(copy, "bee", helper(copy, "vic"))
    assert (len(causes("vic")), causes("bo")) == (5, []) and findings() == set()


def test_only_the_owners_and_private_nectar_stay_inside(build):
    bo = helper(build, "bo")
    build.until("architect")
    bo.until("tester")
    build.make_public().until("builder")
    transfer(project=build.project, by=build.owner, person=person("bo").pk)
    bo.until("reviewer")
    sweep()
    assert (held("inside", "ann"), held("inside", "bo"), held("shares.issued")) == (12_000, 30_000, 0)
    assert reputation_of(person("bo").pk) == START and findings() == set()


def test_in_a_replay_the_recording_earns_nothing_and_what_others_earn_stays_inside(build):
    Project.objects.update(is_replay=True)
    bo = helper(build.make_public().until("architect"), "bo")
    bo.until("tester")
    assert (causes("ann"), causes("bo"), held("inside", "bo")) == ([], [("design", 12_000)], 12_000)
    assert not (Deed.objects.exists() or site_books().leaders or site_books().shares or findings())


def test_those_who_first_brought_the_parts_of_a_draft_divide_its_pay(build):
    bo, cy = (helper(build, name) for name in ("bo", "cy"))
    dee = helper(build.make_public().until("architect"), "dee")
    design = ANSWERS["architect"]
    assert bo.paste({"app.json": design["app.json"]}).status == "rejected"
    assert dee.paste({"app.json": design["app.json"]}).status == "rejected"
    assert cy.paste(design).status == "accepted"
    assert (causes("bo"), causes("cy"), causes("dee")) == ([("design", 6000)], [("design", 6000)], [])


def test_reputation_falls_only_for_a_second_failure_of_ones_own_work(build, monkeypatch):
    bo = helper(build.make_public().until("builder"), "bo")

    def after(answer, status):
        assert bo.paste(answer).status == status
        sweep()
        return reputation_of(person("bo").pk)

    assert after(UNTRIMMED_BEE, "rejected") == START
    with monkeypatch.context() as broken:
        broken.setattr(verdicts, "run_gate", lambda jobs, known: ([platform_fault() for _job in jobs], {}))
        assert after(UNTRIMMED_BEE, "unchecked") == START
    # The Bee's draft fails again, but this answer is only for the screen.
    assert after({SCREEN: FILES[SCREEN]}, "rejected") == 2400
    assert after(UNTRIMMED_BEE, "rejected") == 2280
