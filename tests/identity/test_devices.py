import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
from allauth.account.internal.flows.login import record_authentication
from allauth.account.signals import password_reset
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.rescue import reset_password
from apps.identity import devices, pairings
from apps.identity.models import Key, Pairing
from apps.personal.deleting import delete_account
from apps.projects.changes import Refused
from apps.registry.models import Entry
from apps.signing import statements
from apps.signing.client import Failure
from apps.signing.keys import PrivateKey, fingerprint, to_text
from tests.identity.signing import Device
from tests.swarm.building import client_of

ADD, BROWSER, LIST = "/accounts/devices/add/", "/accounts/devices/browser/", "/accounts/devices/"


def standing(device):
    try:
        return device.call("GET", "me/device/")["person"]["name"]
    except Failure as failure:
        return failure.code


def chain():
    entries = Entry.objects.filter(kind__startswith="key.").order_by("number")
    return [(each.kind, json.loads(each.body.text)) for each in entries]


def offer(key, site="testserver"):
    proof = to_text(key.sign(statements.registration(site)))
    return {"name": "Phone", "public_key": to_text(key.public.raw), "proof": proof}


def just_signed_in(name):
    session = (client := client_of(name)).session
    person = User.objects.get(username=name)
    record_authentication(SimpleNamespace(session=session), person, "password", reauthenticated=True)
    session.save()
    return client


@pytest.fixture
def browser(ann):
    return just_signed_in("ann")


def test_a_terminal_is_added_by_typing_its_code_and_confirming(ann, browser):
    asked = (device := Device()).ask_to_be_added("<b>box")
    assert asked["link"] == f"http://testserver{reverse('account_add_terminal')}"
    typed = {"code": f" {asked['code'].lower()} "}
    shown = browser.post(ADD, typed).text
    assert fingerprint(device.key.id) in shown and "&lt;b&gt;box" in shown and "the same network" in shown
    assert "not this browser’s network" in browser.post(ADD, typed, REMOTE_ADDR="10.0.0.9").text
    assert standing(device) == "key_waiting"
    assert browser.post(ADD, typed | {"choice": "add", "name": "Desk"}).url == LIST
    assert standing(device) == "ann" and "Desk" in browser.get(LIST).text
    assert chain() == [("key.registered", {"actor": ann.pk, "key": device.key.id})]
    assert just_signed_in("bob").post(ADD, typed | {"choice": "add", "name": "Mine"}).status_code == 400


@pytest.mark.parametrize("end", ["declined", "expired", "replaced"])
def test_a_code_ends(browser, end):
    code = (device := Device()).ask_to_be_added("box")["code"]
    if end == "declined":
        browser.post(ADD, {"code": code, "choice": "decline"})
    elif end == "expired":
        Pairing.objects.update(expires=timezone.now() - timedelta(seconds=1))
    else:
        device.ask_to_be_added("box")
    assert "wrong, used or out of date" in browser.post(ADD, {"code": code, "choice": "add", "name": "x"}).text
    assert standing(device) == ("key_waiting" if end == "replaced" else "unknown_key")
    pairings.forget_expired_pairings()
    assert Pairing.objects.exists() == (end == "replaced")


def test_guessing_and_asking_are_limited(browser, monkeypatch):
    for name in ("GUESSES", "REQUESTS"):
        monkeypatch.setattr(pairings, name, pairings.Limit(name, 1, pairings.LIFETIME))
    code = Device().ask_to_be_added("box")["code"]
    assert "wrong, used" in browser.post(ADD, {"code": "AAAA-AAAA"}).text
    assert "Too many codes" in browser.post(ADD, {"code": code}).text
    with pytest.raises(Failure, match="Too many devices"):
        Device().ask_to_be_added("box")


def test_only_so_many_wait_on_the_whole_site(db, monkeypatch):
    monkeypatch.setattr(pairings, "MOST_WAITING", 1)
    Device().ask_to_be_added("box")
    with pytest.raises(Failure, match="are waiting"):
        Device().ask_to_be_added("box")
    Pairing.objects.update(expires=timezone.now())
    assert Device().ask_to_be_added("box")["code"]


def test_a_request_that_began_before_a_reset_adds_no_key(ann):
    reset_password(User.objects.get(pk=ann.pk), "a long enough one")
    with pytest.raises(Refused, match="Sign in again"):
        Device(ann)
    assert not Key.objects.exists()


def test_adding_needs_a_recent_sign_in(ann, client):
    client.force_login(ann)
    code, key = Device().ask_to_be_added("box")["code"], PrivateKey.generate()
    posts = {ADD: {"code": code, "choice": "add", "name": "x"}, BROWSER: offer(key)}
    assert all("reauthenticate" in client.post(url, sent).url for url, sent in posts.items())
    assert not Key.objects.exists()


def test_a_key_needs_its_own_proof_for_this_site(browser):
    key, other = PrivateKey.generate(), PrivateKey.generate()
    faults = [offer(key, "b.example"), offer(key) | {"proof": offer(other)["proof"]}, offer(key) | {"public_key": "é"}]
    for sent in faults:
        assert "proof does not hold" in browser.post(BROWSER, sent).text
        assert browser.post("/api/v1/pairings/", sent, content_type="application/json").status_code == 409
    assert not Key.objects.exists() and not Pairing.objects.exists()


def test_a_key_is_registered_once_and_never_comes_back_or_changes_hands(ann, browser):
    sent = offer(key := PrivateKey.generate())
    assert browser.post(f"{BROWSER}?next=/bee/", sent).url == "/bee/"
    assert browser.post(f"{BROWSER}?next=//elsewhere.example/", sent).url == LIST
    assert "belongs to an account" in just_signed_in("bob").post(BROWSER, sent).text
    browser.post(f"{LIST}{key.id}/rename/", {"name": "Old phone"})
    browser.post(f"{LIST}{key.id}/revoke/")
    assert "was revoked" in browser.post(BROWSER, sent).text and "Old phone" in browser.get(LIST).text
    assert [kind for kind, _body in chain()] == ["key.registered", "key.revoked"]


@pytest.mark.parametrize("limit", ["MOST_KEYS", "MOST_KEYS_A_DAY"])
def test_a_person_has_only_so_many(ann, device, monkeypatch, limit):
    monkeypatch.setattr(devices, limit, 1)
    with pytest.raises(Refused):
        Device(ann)


@pytest.mark.parametrize("how", ["command", "mail", "itself", "deletion"])
def test_a_key_ends_with_a_reset_or_with_its_account(ann, device, how):
    facts = {"actor": ann.pk, "key": device.key.id}
    others = Device(User.objects.create(username="bob"))
    {
        "command": lambda: reset_password(ann, "a long enough one"),
        "mail": lambda: password_reset.send(User, request=None, user=ann),
        "itself": lambda: device.call("DELETE", "me/device/"),
        "deletion": lambda: delete_account(ann, typed_name="ann"),
    }[how]()
    assert (standing(device), standing(others), chain()[-1]) == ("revoked_key", "bob", ("key.revoked", facts))
    assert Key.objects.get(id=device.key.id).name == ("" if how == "deletion" else "Laptop")
