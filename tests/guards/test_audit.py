"""What the audit says when a site that holds its own keys lies about its guards, and signs and seals it all again."""

import json
from contextlib import contextmanager

from django.db import transaction

from apps.audit.entries import SITE
from apps.guards import opening, rulings, sweeping
from apps.guards.models import Result, Signature, Tally, Watch
from apps.projects.scope import across_projects
from apps.registry.chain import append
from apps.registry.models import Anchor, Entry, Seal
from apps.trust import wald
from apps.trust.lots import Lot
from apps.trust.verdicts import commitment_from
from tests.audit.exporting import audit, audit_stored, codes, export, note, records_in, signed_again
from tests.guards.panel import FINE, PROVEN, SALT, WRONG, Bench
from tests.nectar.books import person


@contextmanager
def undone():
    with transaction.atomic():
        with across_projects():
            yield
        transaction.set_rollback(True)


def forge(chain, change):
    """Writes the whole chain again. `change` edits the bodies, which it is given by kind."""
    entries = Entry.objects.filter(chain=chain).order_by("number")
    said = [(kind, json.loads(text)) for kind, text in entries.values_list("kind", "body__text")]
    change({wanted: [body for kind, body in said if kind == wanted] for wanted, _body in said})
    entries.delete()
    for kind, body in said:
        if body:
            append(chain, kind, body)


def _settled(**facts):
    return lambda bodies: bodies["result.settled"][0].update(facts)


def _sealed(**facts):
    return lambda bodies: bodies["verdict.sealed"][-1].update(facts)


def _opened(row, column, value):
    return lambda bodies: bodies["seats.opened"][0]["seats"][row].__setitem__(column, value)


def _with_another_salt(bodies):
    """The commitment, the settlement and the opening agree, and only the guard's signature does not."""
    sealed, salt = bodies["verdict.sealed"][-1], "00" * 16
    sealed["commitment"] = commitment_from(sealed["seat"], salt, "")
    bodies["result.settled"][0]["approvals"][-1][1] = bodies["seats.opened"][0]["seats"][-1][2] = salt


def _with_one_guard(bodies):
    settled = bodies["result.settled"][0]
    settled.update(approvals=settled["approvals"][:1], one_in=wald.one_in([PROVEN.weight]))
    Result.objects.update(approvals=1, one_in=settled["one_in"])


def _with_the_figure_changed_everywhere(bodies):
    bodies["result.settled"][0]["one_in"] = 10**6
    Result.objects.update(one_in=10**6)


def _with_a_rejection_as_an_approval(bodies):
    bodies["result.settled"][0]["approvals"][0] = [bodies["verdict.sealed"][0]["seat"], SALT, [1, 0, 0, 0]]


def _with_a_guard_twice(bodies):
    approvals = bodies["result.settled"][0]["approvals"]
    approvals[1] = approvals[0]


def _with_a_guard_as_author(bodies):
    bodies["cell.checked"][0]["authors"].append(bodies["verdict.sealed"][-1]["actor"])


FORGERIES = [
    (_with_another_salt, {"verdict.forged"}),
    (_with_a_rejection_as_an_approval, {"verdict.forged", "guards.few", "probability.differs"}),
    (_opened(0, 3, "0" * 64), {"verdict.forged", "verdict.dropped"}),
    (_sealed(signature=""), {"verdict.unsigned"}),
    (_with_the_figure_changed_everywhere, {"probability.differs"}),
    (_with_one_guard, {"guards.few"}),
    (_with_a_guard_twice, {"guard.twice", "guards.few", "probability.differs"}),
    (_with_a_guard_as_author, {"guard.own"}),
    (_settled(terms=[20, 1]), {"terms.differ"}),
    (_opened(0, 4, None), {"trap.skipped", "mark.wrong"}),
    (_opened(1, 4, 0), {"trap.planted", "trap.counted", "mark.wrong"}),
    (_opened(0, 5, "missed"), {"mark.wrong", "fault.dropped"}),
    (_sealed(record=[200, 0, 200, 0]), {"weight.forged"}),
    (_sealed(record=[10**9, 0, 0, 0]), {"body.misshapen", "verdict.forged", "guards.few", "probability.differs"}),
    (lambda bodies: bodies["seats.opened"][0]["seats"].pop(0), {"verdict.dropped"}),
    (lambda bodies: bodies["seats.opened"][0].update(traps=0), {"secret.changed", "trap.planted"}),
    (lambda bodies: bodies["seats.opened"][0].clear(), {"secret.withheld"}),
]


def test_an_honest_site_passes_and_each_forgery_is_named(bench):
    bench.verify()
    assert audit_stored().findings == []
    found = []
    for change, _named in FORGERIES:
        with undone():
            forge(bench.project.id, change)
            found.append(codes(audit_stored()))
    assert dict(enumerate(found)) == {number: named for number, (_change, named) in enumerate(FORGERIES)}


def test_a_forgery_is_named_in_an_export_that_was_sealed_afresh(bench):
    honestly = audit(export(bench.verify().project))
    assert honestly.holds
    assert "Traps: 1 in 3 seats" in " ".join(honestly.chains[0].notes)
    with across_projects():
        forge(bench.project.id, _with_one_guard)
    Entry.objects.filter(chain=SITE, number__gt=1).delete()
    Anchor.objects.update(number=0, hash="")
    Seal.objects.update(number=0)
    assert codes(audit(export(bench.project))) == {"guards.few"}


def test_a_server_that_gives_the_real_bee_in_place_of_a_trap_is_named(bench, monkeypatch):
    friend = bench.someone(trap=True, record=PROVEN)
    with monkeypatch.context() as lying:
        lying.setattr(Lot, "trap", lambda *_any: None)
        bench.say(bench.take(friend))
    bench.approve(1, record=PROVEN)
    sweeping.sweep()
    assert bench.result.standing == "verified"
    assert codes(audit_stored()) == {"trap.skipped"}


def test_each_change_to_the_live_state_is_named(bench):
    rulings.set_terms(project=bench.project, by=bench.owner, one_in=1000, floor=2, reason="Few guards")
    bench.verify()
    changes = [
        (Result, {"one_in": 10**6}, "probability.differs"),
        (Result, {"standing": "waiting"}, "result.differs"),
        (Tally, {"record": [200, 0, 200, 0]}, "record.differs"),
        (Signature, {"value": bytes(3373)}, "verdict.forged"),
        (Watch, {"one_in": 100}, "terms.differ"),
    ]
    for model, change, code in changes:
        with undone():
            model.objects.update(**change)
            assert codes(audit_stored()) == {code}


def test_the_sites_chain_shows_a_weight_or_a_key_that_a_projects_export_cannot(bench):
    seat, mallory = bench.take(), person("mallory")
    Tally.objects.create(chain=SITE, person=(liar := bench.someone()).pk, record=list(PROVEN), is_benched=False)
    bench.commit(bench.take(liar))
    Tally.objects.all().delete()
    with across_projects():
        bench.commit(seat)
        forge(bench.project.id, _sealed(actor=mallory.pk))
    own = export(bench.project)
    assert audit(own).holds
    assert "--since" in " ".join(audit(own).chains[0].notes)
    assert codes(audit(export(None), since=own)) == {"weight.forged", "verdict.forged"}


def test_an_export_holds_nothing_of_a_result_that_guards_still_sit_on(bench):
    trap, real = bench.take(trap=True), bench.take()
    bench.say(trap, FINE)
    bench.say(real)
    content, result = export(bench.project, bench.owner, files=True), bench.result
    assert audit(content, reverify=True).holds
    assert not [each for each in (result.secret, result.digest, SALT, "payload.n") if each.encode() in content]


def test_a_ruling_needs_its_decision_and_its_time(bench):
    facts = {"result": 1, "cell": "bee NextBee", "listed": True}
    note(bench.project, "result.settled", **facts, standing="arbitrated")
    assert codes(audit_stored()) == {"ruling.missing", "ruling.early", "result.differs"}


def test_reverify_runs_every_job_and_trap_again(bench):
    content = export(bench.verify().project, bench.owner, files=True)
    report = audit(content, reverify=True)
    assert report.holds
    assert "were run again: 1." in " ".join(report.chains[0].notes)
    assert b'"is":"work"' not in export(bench.project, files=True)
    records = records_in(content)
    next(each for each in records if each["is"] == "work")["work"]["traps"].pop()
    assert codes(audit(signed_again(records), reverify=True)) == {"job.changed"}


def test_only_reverify_shows_that_every_guard_lied(clock):
    bench = Bench(clock).finish(WRONG)
    bench.approve(2, record=PROVEN)
    content = export(bench.project, bench.owner, files=True)
    assert audit(content).holds
    assert codes(audit(content, reverify=True)) == {"result.fails"}


def test_reverify_names_a_trap_that_nobody_could_catch(clock, monkeypatch):
    harmless = {"start": 0, "end": 0, "text": "", "telling": []}
    monkeypatch.setattr(opening, "facts_of", lambda jobs: [{"traps": [harmless]}] * len(jobs))
    bench = Bench(clock).finish().verify()
    assert codes(audit(export(bench.project, bench.owner, files=True), reverify=True)) == {"trap.harmless"}
