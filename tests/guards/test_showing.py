"""What is shown of guarding, and what is not."""

import io
import json
import random
import re
import zipfile

from django.db import transaction
from django.test import Client

from apps.guards import randomness, sweeping
from apps.personal.exporting import export_account
from apps.registry.models import Entry
from apps.trust.lots import Lot
from tests.api.calling import Caller
from tests.guards.panel import FLAW, PROVEN, SLY, Bench, guard_of
from tests.swarm.building import client_of


def test_anyone_reads_each_bees_probability_and_each_guards_reliability(bench):
    visitor = Caller(None, bench.verify().project.slug)
    (result,), overview = visitor.rows("{}results/"), visitor.get("{}guards/")
    assert result.items() >= {"bee": "NextBee", "sealed": 3, "approvals": 2, "one_in": 10_000}.items()
    assert [(each["rank"], each["caught"]) for each in overview["guards"]] == [("proven", 100)] * 2 + [("unproven", 1)]
    newcomer = overview["guards"][-1]
    assert Caller(newcomer["name"]).get("me/guard/") == newcomer
    page = Client().get(f"/p/{bench.project.slug}/guards/").text
    assert all(each in page for each in ("1 in 10,000, from 2 guards", "74.1%", "3.50", newcomer["name"]))


def test_the_page_takes_a_case_and_keeps_one_that_it_refuses(clock):
    bench = Bench(clock).finish(SLY)
    eve, page = client_of("eve"), f"/p/{bench.project.slug}/guards/"
    refused = eve.post(page, {"result": 1, "case": "seventy-seven"})
    assert (refused.status_code, ">seventy-seven</textarea>" in refused.text) == (400, True)
    assert eve.post(page, {"result": 1, "case": FLAW}).status_code == 302
    sweeping.sweep()
    assert "the Bee is wrong on this case" in eve.get(page).text


def test_a_persons_export_has_their_verdicts(bench):
    seat, _other = bench.approve(2, record=PROVEN)
    export_account(guard_of(seat), file := io.BytesIO())
    mine = json.loads(zipfile.ZipFile(file).read("guarding.json"))
    assert (mine["record"]["caught"], [each["mark"] for each in mine["verdicts"]]) == (100, ["upheld"])


# What is random whatever the seat: a form's token, and the secrets of the draw of work.
# “2 seconds ago” follows the real clock. The time that it stands for is still compared.
_VARYING = re.compile(r'csrfmiddlewaretoken" value="\w+"|"(commitment|secret)":"\w+"|"position": ?\d+|>[^<>]*</time>')


def _seen_by(guard, bench, django_assert_max_num_queries):
    """From the claim until they commit: the job, the claim's number of queries, and all else that they can read."""
    with django_assert_max_num_queries(100) as made:
        work = guard.post("work/", roles=["guard"])
    queries, job = len(made), work["seat"].pop("job")
    addresses = ["{}", "{}guards/", "{}results/", "{}cells/", "{}dashboard/", "{}feed/", "me/guard/", "me/nectar/"]
    seen = {address: guard.send("GET", address).text for address in addresses}
    seen |= {page: Client().get(f"/p/{bench.project.slug}/{page}").text for page in ("", "guards/")}
    seen |= {
        "work": json.dumps(work),
        "registry": str(list(Entry.objects.order_by("id").values_list("kind", "body__text"))),
        "another's claim": Caller("fay").post("work/", roles=["guard"])["reason"]["code"],
    }
    return job, queries, {name: _VARYING.sub("", text) for name, text in seen.items()}


def test_nothing_but_its_code_and_inputs_tells_a_trap_from_the_real_bee(
    bench, monkeypatch, django_assert_max_num_queries
):
    bench.take(record=PROVEN)
    guard, views = Caller(bench.someone(record=PROVEN).username, bench.project.slug), []
    bench.clock.stop()
    # The first time fills caches.
    for trap in (None, None, 0):
        with transaction.atomic():
            monkeypatch.setattr(randomness, "source", random.Random(2))
            monkeypatch.setattr(Lot, "trap", lambda *_any, trap=trap: trap)
            views.append(_seen_by(guard, bench, django_assert_max_num_queries))
            transaction.set_rollback(True)
    (real, queries, seen), (planted, its_queries, seen_with_it) = views[1:]
    assert queries == its_queries
    for name, text in seen.items():
        assert text.split(",") == seen_with_it[name].split(","), name
    assert {"source"} <= {name for name in real if real[name] != planted[name]} <= {"source", "cases"}
    assert len(real["cases"]) == len(planted["cases"])
    assert "traps" not in bench.entries("result.opened")[0]
