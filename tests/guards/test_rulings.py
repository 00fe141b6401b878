from django.test import Client
from django.urls import reverse

from apps.cells.models import Cell
from apps.guards import sweeping
from apps.guards.access import summary_of
from apps.guards.models import Result
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects
from apps.trust.records import Record
from tests.api.calling import Caller
from tests.audit.exporting import audit_stored
from tests.guards.panel import PROVEN, Bench
from tests.nectar.books import person
from tests.swarm.building import client_of


def owner_of(bench):
    return Caller("ann", bench.project.slug)


def test_the_owner_is_asked_after_two_hours_and_their_reason_is_public(bench):
    ann, page = client_of("ann"), f"/beekeeping/projects/project/{bench.project.id}/guards/"
    ruling = {"act": "accept_bee", "result": 1, "reason": "I <b>read</b> its tests"}
    refused = ann.post(page, ruling)
    assert (refused.status_code, "still have time" in refused.text) == (400, True)
    assert page not in ann.get("/beekeeping/").text
    before = ann.get(reverse("waiting")).json()["count"]
    bench.clock.skip(hours=2)
    assert page in ann.get("/beekeeping/").text
    assert ann.get(reverse("waiting")).json()["count"] == before + 1
    assert "Give your reason" in ann.post(page, ruling | {"reason": " "}).text
    assert ann.post(page, ruling).url == page
    assert "no longer waits" in ann.post(page, ruling).text
    assert page not in ann.get("/beekeeping/").text
    shown = Client().get(f"/p/{bench.project.slug}/guards/").text
    assert "I &lt;b&gt;read&lt;/b&gt; its tests" in shown
    assert "Chance of a false approval" not in shown
    assert audit_stored().holds


def test_a_bee_that_is_sent_back_tells_its_builder_why(bench):
    bench.clock.skip(hours=2)
    owner_of(bench).act("return_bee", result=1, reason="It should add two")
    (cell,) = bench.rows(Cell, kind="bee")
    assert (bench.result.standing, cell.status != "done") == ("returned", True)
    assert "It should add two" in cell.feedback[0]
    assert audit_stored().holds


def test_accepting_many_takes_only_the_stalled_that_were_shown(bench):
    bench.finish(name="SecondBee").finish(name="ThirdBee").clock.skip(hours=2)
    ann = owner_of(bench.finish(name="FourthBee"))
    assert ann.get("me/stalls/")["projects"][0]["bees"] == 3
    ann.act("accept_bees", through=2, reason="Nobody came")
    assert [each.standing for each in bench.rows(Result)] == ["arbitrated"] * 2 + ["waiting"] * 2
    ann.act("accept_bees", through=4, reason="Nobody came")
    ann.act("accept_bees", 409, through=4, reason="Nobody came")
    assert summary_of(bench.project) == (0, 1, 0, 3, None)


def test_guards_can_still_settle_a_stalled_bee_and_nine_light_ones_stall_it_early(bench):
    bench.approve(9, record=Record(caught=6, missed=40))
    assert bench.result.is_stalled
    bench.approve(2, record=PROVEN)
    assert summary_of(bench.project) == (1, 0, 0, 0, bench.result.one_in)
    assert owner_of(bench).get("me/stalls/") == {"projects": []}


def test_new_terms_hold_for_bees_that_wait_and_cannot_be_too_loose(bench):
    ann = owner_of(bench)
    bench.approve(3)
    for one_in, floor in ((20, 2), (100, 1), (150, 2)):
        ann.act("set_guarding", 409, one_in=one_in, floor=floor, reason="Few guards")
    ann.act("set_guarding", one_in=100, floor=2, reason="Few guards")
    sweeping.sweep()
    assert (bench.result.standing, bench.result.one_in) == ("verified", 248)
    assert audit_stored().holds


def test_a_teams_terms_and_reasons_do_not_pass_to_strangers(clock):
    bench = Bench(clock, is_listed=False)
    bench.add(person("bob"))
    ann = owner_of(bench.finish().finish(name="OtherBee"))
    ann.act("set_guarding", one_in=20, floor=1, reason="Just us")
    clock.skip(hours=2)
    ann.act("accept_bee", result=1, reason="Bob is away")
    with across_projects():
        Membership.objects.filter(role="member").delete()
    assert ann.get("me/stalls/") == {"projects": []}
    Project.objects.update(listing="public")
    visitor = Caller(None, bench.project.slug)
    assert visitor.get("{}guards/")["one_in"] == 10_000
    assert [each.rows("{}results/")[1]["reason"] for each in (ann, visitor)] == ["Bob is away", ""]
    assert audit_stored().holds
