import json

import pytest
from django.conf import settings as real_settings
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured

from apps.chance import rules, seeds
from apps.draws import relays, tasks
from apps.draws.tasks import listen
from apps.projects.changes import Refused, delete_project
from apps.projects.models import Project
from config import environment
from config.celery import app
from tests.chance.rounds import ROUNDS
from tests.draws.hive import FIRST, OFFERS, SECOND, Hive, Relay
from tests.swarm.building import client_of


def page_of(hive):
    return client_of(hive.owner.username).get(f"/beekeeping/projects/project/{hive.project.id}/steering/").text


def test_a_site_has_no_relay_until_its_operator_names_one(hive):
    assert real_settings.BEACON_RELAYS == environment.relays() == []
    with pytest.raises(Refused, match="WAGGLE_BEACON_RELAYS"):
        hive.use_beacon()
    assert not hive.entries("beacon.set") and "WAGGLE_BEACON_RELAYS" in page_of(hive)


def test_relays_are_bare_addresses(monkeypatch):
    monkeypatch.setenv("WAGGLE_BEACON_RELAYS", "https://a.example/, http://127.0.0.1:9")
    assert environment.relays() == ["https://a.example", "http://127.0.0.1:9"]
    for wrong in ("a.example", "ftp://a.example", "https://a.example/public", "https://a.example:70000"):
        monkeypatch.setenv("WAGGLE_BEACON_RELAYS", wrong)
        with pytest.raises(ImproperlyConfigured, match="WAGGLE_BEACON_RELAYS must"):
            environment.relays()


def test_a_private_project_cannot_turn_it_on(hive, relay):
    Project.objects.update(listing="private")
    with pytest.raises(Refused, match="Only a public"):
        hive.use_beacon()


def test_a_round_is_fetched_once_when_it_is_due_and_never_by_a_draw(hive, relay, clock):
    hive.draw()
    hive.hear()
    clock.to_call(FIRST)
    for each in (hive, other := Hive(clock)):
        each.use_beacon()
    hive.draw(2)
    listen()
    assert relay.asked == [] and "within a minute" in page_of(hive)
    clock.wait(seconds=40)
    assert app.conf.beat_schedule[tasks.sweep.name]
    tasks.sweep()
    drawn = hive.draw(3)
    hive.hear()
    assert relay.asked == [FIRST] and f"using round {FIRST}." in page_of(other)
    secrets = [each["secret"] for each in hive.bodies("work.drawn")[3:]]
    assert drawn == [rules.pick(seeds.seed_of(each, ROUNDS[FIRST]), OFFERS, {}, {}) for each in secrets]
    assert drawn != [rules.pick(seeds.seed_of(each, ""), OFFERS, {}, {}) for each in secrets]
    assert "again: 6. With the drand beacon: 3." in hive.notes and "was not in: 2." in hive.notes


def test_each_chain_has_its_round_before_it_is_needed(hive, relay, clock, monkeypatch):
    monkeypatch.setattr(seeds, "LENGTH", 3)
    hive.use_beacon()
    hive.hear()
    clock.to_call(SECOND)
    hive.draw(5)
    hive.hear()
    hive.draw(3)
    assert relay.asked == [FIRST, SECOND] and hive.urn.chains[0]["signature"] == ROUNDS[SECOND]
    assert "again: 8. With the drand beacon: 8." in hive.notes and "not in" not in hive.notes


def test_work_goes_on_through_an_outage_and_the_audit_counts_what_lacked_the_beacon(hive, relay, clock, monkeypatch):
    monkeypatch.setattr(seeds, "LENGTH", 3)
    hive.use_beacon()
    hive.hear()
    relay.reply = (503, "")
    clock.to_call(SECOND)
    hive.draw(3)
    for _each in range(3):
        hive.hear()
    assert relay.asked == [FIRST, SECOND], "It rests after a failure."
    assert "cannot be reached" in page_of(hive) and "without it" not in page_of(hive)
    hive.draw(4)
    assert "go on without it" in page_of(hive)
    relay.reply = None
    cache.clear()
    listen()
    hive.draw()
    lacking = hive.entries("work.drawn")[6].number
    assert "again: 8. With the drand beacon: 7." in hive.notes and f"in: 1. The last is entry {lacking}." in hive.notes


def test_turning_it_off_stops_the_fetching_and_on_again_gives_no_other_round(hive, relay):
    hive.use_beacon()
    committed = hive.urn.chains
    hive.use_beacon(False)
    hive.hear()
    assert relay.asked == []
    hive.use_beacon()
    assert hive.urn.chains == committed
    listen()
    hive.use_beacon(False)
    hive.draw()
    assert relay.asked == [FIRST] and "With the drand beacon: 1." in hive.notes


@pytest.mark.parametrize(
    "reply",
    [
        (200, json.dumps({"signature": ROUNDS[FIRST + 1]})),
        (200, json.dumps({"signature": ROUNDS[FIRST], "padding": "x" * 5000})),
        *((200, body) for body in ("", "<html>", "[]", "{}", '{"signature": null}', "[" * 1500)),
        *((status, json.dumps({"signature": ROUNDS[FIRST]})) for status in (302, 404, 500)),
    ],
    ids=lambda reply: f"{reply[0]} {reply[1][:20]}",
)
def test_a_relay_that_answers_wrongly_is_passed_over(relay, settings, reply):
    relay.reply = reply
    assert relays.fetch(FIRST) is None and relay.asked == [FIRST]
    with Relay() as honest:
        settings.BEACON_RELAYS = [relay.url, honest.url]
        assert relays.fetch(FIRST) == ROUNDS[FIRST]


def test_a_relay_that_never_answers_is_given_up(relay, monkeypatch):
    monkeypatch.setattr(relays, "MOST_SECONDS", 0.1)
    relay.stalls = True
    assert relays.fetch(FIRST) is None


@pytest.mark.parametrize("meanwhile", ["deleted", "heard"])
def test_what_happens_during_a_fetch_is_respected(hive, relay, monkeypatch, meanwhile):
    def fetch(number):
        monkeypatch.setattr(relays, "fetch", ROUNDS.get)
        cache.clear()
        listen() if meanwhile == "heard" else delete_project(project=hive.project, by=hive.owner)
        return ROUNDS[number]

    hive.use_beacon()
    monkeypatch.setattr(relays, "fetch", fetch)
    hive.hear()
    assert len(hive.entries("beacon.heard")) == (meanwhile == "heard")
