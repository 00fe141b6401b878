"""The volunteers' pages, as far as the server goes. tests/browser/test_lending.py has what runs in a browser."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.cells.models import Cell
from apps.gate.jobs import run_job
from apps.lending import guests
from apps.lending.practice import practice_job
from apps.lending.views import chat
from apps.nectar.sweeping import sweep
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.swarm import verdicts
from tests.goals.growing import FIRST_SPLIT, code
from tests.lending.guests import browser_of
from tests.lending.site import facts, library
from tests.swarm.building import ANSWERS, BEE, SCREEN, UNTRIMMED_BEE, Page, client_of, reply

pytestmark = pytest.mark.usefixtures("quick_gate")

CHAT, BROWSER = "/lend/chat/", "/lend/browser/"


class Volunteer:
    def __init__(self, url=CHAT, client=None, **choices):
        self.client, self.url = client or Client(), url
        self.card = None
        self.post(start="", **choices)

    def look(self, response=None):
        self.page = Page(response or self.client.get(self.url))
        self.card = next((form["fields"]["card"] for form in self.page.forms if "card" in form["fields"]), self.card)
        return self.page.text

    def post(self, **fields):
        return self.look(self.client.post(self.url, fields, follow=True))

    def hand_in(self, files):
        self.post(card=self.card, answer=reply(files))
        verdicts.inspect_all()
        return self.look()

    def trial(self, text, **more):
        return self.client.post(f"{CHAT}trial/", {"card": self.card, "answer": text} | more)


def change_cells(**fields):
    with across_projects():
        Cell.objects.filter(kind="bee").update(**fields)


def test_looking_makes_no_guest_and_a_press_makes_one_with_a_card(client):
    project = library(1)
    for url in ("/bee/", f"/bee/{project.slug}/", f"/join/{project.slug}/", CHAT, f"{BROWSER}?project={project.slug}"):
        text = client.get(url, follow=True).text
        assert "I have an AI chat" in text and "Lend my browser" in text
    assert not User.objects.filter(is_guest=True).exists()
    vic = Volunteer(client=client)
    assert "Add1Bee" in vic.page.boxes["card"] and "Kept for you" in vic.page.text
    assert Volunteer(client=client).card == vic.card
    assert User.objects.filter(is_guest=True).count() == 1


def test_a_visitor_is_told_why_the_site_takes_no_guest(client, monkeypatch):
    assert "no public project yet" in client.get("/bee/").text
    assert client.post(CHAT, {"start": ""}).status_code == 409
    library(1)
    monkeypatch.setattr(guests, "STARTS", replace(guests.STARTS, times=0))
    response = client.post(BROWSER, {"start": ""})
    assert (response.status_code, "Too many guests" in response.text) == (429, True)


@pytest.mark.parametrize("door", [CHAT, BROWSER])
def test_a_private_project_looks_missing_at_both_doors(door):
    slug = library(1, is_public=False).slug
    library(2)
    for client, status in ((Client(), 302), (browser_of(), 302), (client_of("vic"), 404)):
        asked = [client.post(f"{door}?project={each}", {"start": ""}) for each in (slug, "none", "%00")]
        assert [(each.status_code, "login" in each.get("Location", "login")) for each in asked] == [(status, True)] * 3
    owner = Client()
    owner.force_login(site_owner())
    assert "Sums" in owner.get(f"{door}?project={slug}").text


def test_the_owner_still_finds_their_own_cards(build):
    assert build.bee_url in build.make_public().page("/bee/").links
    assert "A card for the Scout" in build.page(build.bee_url).text
    assert build.bee_url not in Page(Volunteer(client=client_of("vic")).client.get("/bee/")).links


def test_a_verdict_is_followed_by_nectar_and_a_true_reason():
    library(1)
    vic = Volunteer()
    assert "That is the card itself" in vic.post(card=vic.card, answer=vic.page.boxes["card"])
    assert vic.page.boxes["answer"].strip() == vic.page.boxes["card"].strip()
    vic.hand_in(code(1, "payload.n + 5"))
    vic.post(start="")
    assert "“From 0” fails" in vic.page.boxes["correction"] and "payload.n + 5" in vic.page.boxes["card"]
    assert "Counting your nectar" in vic.hand_in(code(1))
    sweep()
    assert "You earned 6\N{NO-BREAK SPACE}g" in vic.look() and "card" not in vic.page.boxes
    assert "Your nectar: 5.4\N{NO-BREAK SPACE}g" in vic.page.text and "A tenth of it turns into shares" in vic.page.text
    assert "You already had another role" in vic.post(start="")


def test_a_card_that_failed_twice_goes_to_someone_else():
    library(1)
    vic = Volunteer()
    vic.hand_in(code(1, "5"))
    assert "no longer yours" in vic.hand_in(code(1, "6")) and "answer" not in vic.page.boxes


def test_the_strength_of_the_model_steers_the_draw_and_is_remembered():
    library(1)
    change_cells(tier=Cell.Tier.STANDARD)
    vic = Volunteer(tier="0")
    assert "need a stronger AI" in vic.page.text and vic.page.press_for(start="")["tier"] == "0"
    assert "need a stronger AI" in vic.post(start="", tier="nonsense")
    assert "A card for the Builder" in vic.post(start="", tier="")


def test_a_lease_can_be_renewed_or_outlived_until_someone_else_takes_the_card():
    library(1)
    vic = Volunteer()
    change_cells(held_until=timezone.now() + timedelta(minutes=2))
    assert "29\N{NO-BREAK SPACE}minutes" in vic.post(card=vic.card, lease="renew")
    change_cells(held_until=timezone.now())
    assert "The time is up" in vic.look() and "card" in vic.page.boxes
    other = Volunteer()
    assert "no longer open to you" in vic.look()
    assert "Someone else has that card" in vic.post(card=vic.card, answer=reply(code(1)))
    assert "Add1Bee" in vic.page.boxes["answer"]
    assert "You gave the card back" in other.post(card=other.card, lease="end") and "card" not in other.page.boxes


def test_a_desk_is_shown_neither_to_the_next_guest_nor_once_its_project_is_private():
    library(1)
    vic = Volunteer()
    cookies = {name: cookie.value for name, cookie in vic.client.cookies.items()}
    vic.client.cookies.update(browser_of().cookies)
    assert "Sums" not in vic.look()
    vic.client.cookies.load(cookies)
    assert "Sums" in vic.look()
    Project.objects.update(listing="private")
    assert "Sums" not in vic.look()


def test_a_trial_holds_only_what_the_card_shows_and_stores_nothing():
    library(1, more={"bees/Add1Bee/reference.js": code(1, "1 + payload.n /* secret */")["bees/Add1Bee/bee.js"]})
    vic, wrong = Volunteer(), reply(code(1, "payload.n + 2"))
    job = vic.trial(wrong).json()["jobs"]["Add1Bee"]
    assert [test["description"] for test in job["tests"]] == ["From 0", "From 1", "From 1000", "Ten and 1"]
    assert "secret" not in json.dumps(job)
    failures = json.dumps({"Add1Bee": run_job(job)["message"]})
    assert "- Add1Bee: The test “From 0” fails" in vic.trial(wrong, failures=failures).json()["correction"]
    noted = reply(code(1, "payload.n + 2") | {"notes.json": "{}", "extra.json": "{}"})
    assert "asks for: extra.json." in vic.trial(noted, failures=failures).json()["correction"]
    assert (facts()["answers"], facts()["struck"]) == ([], 0)
    stranger = Volunteer()
    stranger.card = vic.card
    assert stranger.trial(wrong).json()["jobs"] == {}


def test_a_trial_leaves_what_it_cannot_read_to_the_gate_and_has_a_limit(monkeypatch):
    library(1)
    vic, good = Volunteer(), reply(code(1))
    for text, more in (("No code", {}), (good + " " * 200_000, {}), (good, {"failures": "[1]"}), (good, {"card": "x"})):
        assert vic.trial(text, **more).json() == {"text": text, "correction": "", "jobs": {}}
    monkeypatch.setattr(chat, "TRIALS", replace(chat.TRIALS, times=4))
    assert vic.trial(good).status_code == 429


@pytest.mark.parametrize("failures", ["[" * 100_000, "9" * 5000], ids=["deep", "long"])
def test_a_trial_survives_failures_that_python_cannot_parse(failures):
    library(1)
    assert Volunteer().trial(reply(code(1)), failures=failures).json()["jobs"] == {}


@pytest.mark.slow
def test_a_correction_needs_to_bring_only_what_changed(build):
    build.until("builder").make_public()
    vic = Volunteer()
    first = vic.trial(reply(UNTRIMMED_BEE)).json()
    assert f"{SCREEN} is missing" in first["correction"]
    second = vic.trial(reply({SCREEN: ANSWERS["builder"][SCREEN]}), earlier=first["text"]).json()
    assert not second["correction"] and run_job(second["jobs"]["CleanTitleBee"])
    third = vic.trial(reply({BEE: ANSWERS["builder"][BEE]}), earlier=second["text"]).json()
    assert not third["correction"] and not run_job(third["jobs"]["CleanTitleBee"])
    vic.post(card=vic.card, answer=third["text"])
    verdicts.inspect_all()
    assert "answer was accepted" in vic.look()


def test_a_scouts_reply_is_tried_too_and_a_change_of_mind_carries_nothing_over(build):
    build.make_public()
    vic, plan = Volunteer(), ANSWERS["scout"]
    first = vic.trial(reply(plan | {"examples/blank.json": "{}"})).json()
    assert "examples/blank.json" in first["correction"]
    second = vic.trial(reply({"examples/blank.json": plan["examples/blank.json"]}), earlier=first["text"]).json()
    assert not second["correction"]
    assert vic.trial(reply(FIRST_SPLIT), earlier=first["text"]).json()["text"] == reply(FIRST_SPLIT)
    assert facts()["answers"] == []
    vic.post(card=vic.card, answer=second["text"])
    verdicts.inspect_all()
    assert "answer was accepted" in vic.look()


@pytest.mark.slow
@pytest.mark.parametrize("role", ["architect", "tester", "reviewer"])
def test_a_trial_passes_a_good_reply_of_each_role_and_catches_broken_json(build, role):
    build.until(role).make_public()
    # The screen is ready beside the tests, and needs a stronger model.
    vic, files = Volunteer(tier="0" if role == "tester" else ""), ANSWERS[role]
    assert f"A card for the {role.title()}" in vic.page.text
    assert not vic.trial(reply(files)).json()["correction"]
    path = next(each for each in files if each.endswith(".json"))
    assert path in vic.trial(reply(files | {path: '{"a": nonsense}'})).json()["correction"]


def test_the_practice_job_passes_and_can_fail():
    job = practice_job()
    assert run_job(job) is None
    assert run_job(job | {"source": job["source"].replace('Honey", payload }', 'Honey", payload: { n: 2 } }')})
