"""Through the real cards, gate and pages."""

import pytest

from apps.cells.lifecycle import reopen
from apps.merit.reputation import START
from apps.nectar.access import own_record
from apps.nectar.models import Transaction
from apps.nectar.reputations import reputation_of
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.review.queue import platform_fault
from apps.swarm import verdicts
from apps.swarm.copying import copy_app
from apps.swarm.pipeline import advance
from apps.teams.members import transfer
from tests.nectar.books import findings, held, person, sweep
from tests.swarm.building import ANSWERS, BEE, FILES, SCREEN, UNTRIMMED_BEE, Build


def helper(build, name, role="member"):
    build.add(name, role)
    return Build(name, project=build.project)


def causes(name):
    sweep()
    return [(each.cause, each.amount) for each in Transaction.objects.filter(person=person(name).pk).order_by("id")]


def answer_again(build, kind, by):
    with changing(build.project):
        reopen(build.cell(kind))
    advance(build.project)
    assert by.paste({BEE: FILES[BEE] + "\n// Again.\n"}).status == "accepted"


@pytest.mark.slow
def test_a_volunteer_builds_a_public_app_and_a_copy_of_it_pays_nothing(build):
    vic = helper(build.make_public(), "vic", "volunteer")
    vic.until("approve")
    assert causes("vic") == []
    build.press(act="approve")
    vic.until("publish")
    build.until("live")
    cells = {"plan": 6000, "design": 12000, "tests": 6000, "bee": 6000, "screen": 12000, "review": 3000}
    assert dict(causes("vic")) == cells | {"bonus": 45000}
    assert causes("ann") == [("owner", 2250)]
    record = own_record(person("vic"))
    assert (record.nectar, record.shares, record.reputation) == (81_000, 8_820_000, 3808)
    assert {each.code for each in record.trophies if not each.count} == {"busy_bee", "hive_owner"}
    assert [each.code for each in own_record(build.owner).trophies if each.count] == ["hive_owner"]
    assert any(each.sentence == "Logic for “clean title”" for each in record.recent)

    answer_again(build, "bee", vic)
    copy = Build("cy", project=copy_app(source=build.project, by=person("cy")))
    verdicts.inspect_all()
    answer_again(copy, "bee", helper(copy, "vic"))
    assert len(causes("vic")) == 7 and findings() == set()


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


def test_a_replay_earns_nothing(build):
    Project.objects.update(is_replay=True)
    build.until("tester")
    assert causes("ann") == []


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
