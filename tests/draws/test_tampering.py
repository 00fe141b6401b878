"""The forger has the database and every key, so each history here is well chained, signed and sealed."""

import json

import pytest
from django.db import transaction

from apps.chance import seeds
from apps.draws import relays
from apps.draws.urns import keep
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.registry.chain import append
from apps.registry.models import Entry
from tests.audit.exporting import note
from tests.chance.rounds import ROUNDS
from tests.draws.hive import FIRST


def rewrite(entry, **changes):
    """With no changes, the entry is dropped. All that follow are chained and signed again."""
    tail = Entry.objects.filter(chain=entry.chain, number__gte=entry.number)
    rows = tail.order_by("number").values_list("kind", "body__text", "at")
    (kind, body, at), *rest = [(kind, json.loads(text), at) for kind, text, at in rows]
    with transaction.atomic():
        tail.delete()
        for each in [(kind, body | changes, at)] * bool(changes) + rest:
            append(entry.chain, *each)
    return entry.number


def found(hive):
    return [(each.code, each.number) for each in hive.audit().findings]


def tamper_with_urn(hive, change):
    with changing(hive.project):
        change(urn := hive.urn)
        keep(urn)


def test_a_history_that_is_only_signed_again_holds(hive):
    hive.draw(3)
    rewrite(hive.entries("work.drawn")[0], actor=hive.owner.pk)
    assert found(hive) == []


@pytest.mark.parametrize(("place", "other"), [(0, "scout"), (1, "3"), (2, 1000)])
def test_a_forged_role_branch_or_cell_is_named(hive, place, other):
    drawn = list(hive.draw(3)[1])
    drawn[place] = other
    number = rewrite(hive.entries("work.drawn")[1], drawn=drawn)
    assert found(hive) == [("draw.forged", number)]


def test_a_link_that_the_site_passed_over_is_named(hive):
    hive.draw()
    tamper_with_urn(hive, lambda urn: urn.chains[0].update(left=seeds.LENGTH - 3))
    hive.draw(2)
    (finding,) = hive.audit().findings
    assert (finding.code, finding.number) == ("draw.skipped", hive.entries("work.drawn")[1].number)
    assert "Passed over: 2." in finding.sentence


def test_a_draw_that_was_dropped_is_named(hive):
    hive.draw(3)
    number = rewrite(hive.entries("work.drawn")[1])
    assert found(hive) == [("draw.skipped", number)]


def test_a_secret_that_is_used_twice_is_named(hive):
    hive.draw()
    tamper_with_urn(hive, lambda urn: urn.chains[0].update(left=seeds.LENGTH))
    hive.draw(2)
    assert found(hive) == [("draw.secret", hive.entries("work.drawn")[1].number)]


def test_a_secret_of_the_sites_own_choosing_is_named(hive):
    hive.draw()
    tamper_with_urn(hive, lambda urn: urn.chains[0].update(link="07" * 32))
    hive.draw()
    assert found(hive) == [("draw.secret", hive.entries("work.drawn")[1].number), ("secrets.differs", None)]


def test_a_draw_with_no_commitment_is_named(hive):
    hive.draw()
    number = rewrite(hive.entries("draws.begun")[0])
    assert found(hive)[0] == ("draw.secret", number)


def test_beginning_again_for_better_luck_is_named(hive):
    hive.draw()
    tamper_with_urn(hive, lambda urn: urn.chains.clear())
    hive.draw()
    assert found(hive) == [("draw.restarted", hive.entries("draws.begun")[1].number)]


@pytest.mark.parametrize("signature", [ROUNDS[FIRST + 1], "00" * 48])
def test_a_false_round_is_named_though_every_draw_follows_from_it(hive, relay, monkeypatch, signature):
    monkeypatch.setattr(relays, "fetch", lambda number: signature)
    hive.use_beacon()
    hive.hear()
    hive.draw(3)
    assert found(hive) == [("round.forged", hive.entries("beacon.heard")[0].number)]


def test_a_true_round_other_than_the_one_called_is_named(hive, relay):
    hive.use_beacon()
    tamper_with_urn(hive, lambda urn: [chain.update(round=FIRST + 1) for chain in urn.chains])
    hive.hear()
    assert found(hive) == [("round.uncalled", hive.entries("beacon.heard")[0].number), ("secrets.differs", None)]


def test_a_round_that_is_in_and_not_used_is_named(hive, relay):
    hive.use_beacon()
    hive.hear()
    tamper_with_urn(hive, lambda urn: urn.chains[0].update(signature=""))
    hive.draw(4)
    assert {code for code, _number in found(hive)} == {"draw.forged", "secrets.differs"}


def test_a_commitment_dated_back_to_before_a_known_round_is_named(hive, relay, clock):
    clock.wait(hours=1)
    hive.draw()
    clock.to_call(FIRST)
    hive.use_beacon()
    assert found(hive)[0] == ("round.known", hive.entries("beacon.set")[0].number)


def test_a_round_that_is_in_before_its_time_is_named(hive, relay):
    hive.use_beacon()
    note(hive.project, "beacon.heard", round=FIRST, signature=ROUNDS[FIRST])
    assert found(hive)[0] == ("round.known", hive.entries("beacon.heard")[0].number)


def test_work_dealt_during_a_pause_is_named(hive):
    hive.draw()
    hive.pause()
    hive.draw()
    hive.pause(False)
    hive.draw()
    assert found(hive) == [("draw.paused", hive.entries("work.drawn")[1].number)]


def test_a_tilt_that_no_entry_gives_is_named_even_after_it_is_taken_away(hive):
    tamper_with_urn(hive, lambda urn: urn.tallies.update({"1": [0, 32], "2": [32, 0]}))
    hive.draw(120)
    tamper_with_urn(hive, lambda urn: urn.tallies.clear())
    assert {code for code, _number in found(hive)} == {"draw.forged"}


def test_live_state_that_no_entry_gives_is_named(hive):
    def change(urn):
        urn.tallies, urn.has_beacon, urn.boosts = {"1": [9, 0]}, True, [{"branch": "1", "factor": 3, "until": 2**40}]

    tamper_with_urn(hive, change)
    Project.objects.update(is_paused=True)
    assert found(hive) == [(f"{name}.differs", None) for name in ("paused", "beacon", "tallies", "boosts")]


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"factor": 4}, "boost.forbidden"),
        ({"until": 2**40}, "boost.forbidden"),
        ({"reason": " "}, "decision.unexplained"),
        ({"turn": 0}, "decision.replayed"),
    ],
)
def test_a_decision_against_the_rules_is_named(hive, changes, code):
    hive.boost("1", 2)
    hive.boost("2", 2)
    number = rewrite(hive.entries("branch.boosted")[1], **changes)
    assert found(hive)[0] == (code, number)


def test_an_entry_of_any_shape_is_a_finding_and_no_crash(hive, relay):
    hive.use_beacon()
    hive.draw()
    hive.boost("1", 2)
    good = {kind: hive.bodies(kind)[0] for kind in ("beacon.set", "draws.begun", "work.drawn", "branch.boosted")}
    good |= {"beacon.heard": {"round": FIRST, "signature": ROUNDS[FIRST]}, "cell.checked": {"branch": "1"}}
    with changing(hive.project):
        for kind, body in good.items():
            for name in body:
                for odd in (None, -1, 2.5, "é", [], {"builder": {"1": "x"}}):
                    append(hive.project.id, kind, body | {name: odd})
    assert "body.misshapen" in dict(found(hive))
