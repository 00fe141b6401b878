"""A list costs as many queries when it is long as when it is short."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.autopilot.models import Call
from apps.cells.leases import LEASE
from apps.cells.models import Answer, Card, Cell
from apps.dashboard.models import Standing
from apps.hives.models import Release
from apps.moderation.models import Report
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.releases.models import Switch
from apps.review.models import Dispute
from tests.api.calling import Caller

OF_A_PROJECT = "cells answers members invitations decisions registry releases history stuck disputes feed"
LISTS = [
    *("projects/", "directory/", "me/waiting/", "workers/", "feed/", "{}autopilot/calls/"),
    *(f"operator/{each}/" for each in ("reports", "requests", "taken-down")),
    *(f"{{}}{each}/" for each in OF_A_PROJECT.split()),
]


def _add_one_of_everything(boss, number):
    project, other = boss.project, boss.joined_by(f"person{number}", "member").person
    for fields in ({"listing": "public"}, {"listing": "requested"}, {"is_taken_down": True}):
        Project.objects.filter(slug=boss.post("projects/", goal="Another")["slug"]).update(**fields)
    boss.post("{}invitations/")
    boss.act("set_role", person=other.pk, role="member")
    Report.objects.create(project=project, kind="other", text="Look", by=other)
    with changing(project):

        def make(model, **fields):
            return model.objects.create(project=project, **fields)

        make(
            Cell, kind="tests", subject=f"A{number}Bee", status="stuck", worker=other, held_until=timezone.now() + LEASE
        )
        cell = make(Cell, kind="bee", subject=f"A{number}Bee", status="disputed")
        make(Dispute, cell=cell, test="", sentence="", reason="")
        card = make(Card, role="scout", bases={}, text="", digest=number)
        answer = make(Answer, card=card, by=boss.person, text="", status="rejected")
        make(Call, card=card, answer=answer, outcome="answered", tokens_in=1, tokens_out=1)
        release = make(Release, number=number, checks=[])
        make(Switch, before=release, after=release, is_undo=False, migrations={}, dormant={})
    Project.objects.update(is_stale=False)
    Standing.objects.update(situation="approve")


def _measure(boss, address):
    with CaptureQueriesContext(connection) as queries:
        rows = boss.rows(address)
    return len(rows), len(queries)


def test_no_list_makes_more_queries_as_it_grows(quick_gate, monkeypatch):
    monkeypatch.setattr("apps.teams.members.advance", lambda _project: None)
    monkeypatch.setattr("apps.beekeeping.acts.base.advance", lambda _project: None)
    boss = Caller("boss", runs_site=True).start(is_public=True)
    _add_one_of_everything(boss, 1)
    before = {address: _measure(boss, address) for address in LISTS}
    _add_one_of_everything(boss, 2)
    for address, (rows, queries) in before.items():
        rows_now, queries_now = _measure(boss, address)
        assert rows_now > rows > 0 and queries_now == queries, address

    page = boss.get("{}cells/?page_size=2")
    assert (page["count"], len(page["results"])) == (5, 2) and "page=2" in page["next"]
