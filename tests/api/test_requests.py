"""Who is calling, and what is said about a request that cannot be used."""

import io
import json
import re
import zipfile

import pytest
from django.test import Client

from apps.accounts.tokens import revoke_every_token
from apps.api.resources import projects
from tests.api.calling import ROOT, Caller, downloaded, operations, schema


def test_a_token_works_until_it_is_revoked_and_is_never_taken_for_a_visitor(ann):
    assert ann.get("me/")["name"] == "ann"
    revoke_every_token(ann.person)
    assert [ann.get(address, 401)["code"] for address in ("me/", "site/")] == ["bad_token"] * 2
    assert Caller().send("GET", "me/")["WWW-Authenticate"] == "Bearer"


def test_a_session_changes_nothing_without_its_csrf_token(ann):
    browser = Caller()
    browser.client.force_login(ann.person)
    assert browser.get("me/")["name"] == "ann"
    assert browser.post("projects/", 403, goal="A rota")["code"] == "csrf"
    browser.client.get("/create/")
    browser.call(
        "POST", "projects/", {"goal": "A rota"}, headers={"X-CSRFToken": browser.client.cookies["csrftoken"].value}
    )


def test_ones_own_data_needs_a_token_since_a_session_may_have_been_left_open(ann):
    browser = Caller()
    browser.client.force_login(ann.person)
    browser.post("me/export/", 401)
    assert not ann.call("PUT", "me/", {"wants_mail": False})["wants_mail"]
    archive = zipfile.ZipFile(io.BytesIO(downloaded(ann.send("POST", "me/export/"))))
    assert json.loads(archive.read("profile.json")).items() >= {"username": "ann", "wants_mail": False}.items()


@pytest.mark.slow
def test_each_operation_lets_in_only_those_whom_its_reference_names(ann):
    """Everyone else hears exactly what they would of a project that does not exist."""
    people = {role: ann.joined_by(role, role) for role in ("member", "observer")} | {"stranger": Caller("stranger")}
    shut_out = {
        "The project's owner.": people,
        "The project's owner, members and volunteers.": ["observer", "stranger"],
    }
    nothing = ann.client.get(f"{ROOT}no/such/address/").json()
    for method, path in operations():
        who = schema()["paths"][path][method.lower()]["description"].partition("Who may: ")[2]
        url = re.sub("{.*?}", "1", path.replace("{slug}", ann.slug))
        for name in shut_out.get(who, ["stranger"] if "{slug}" in path or "operator" in path else []):
            assert people[name].call(method, url, status=404) == nothing, (method, path, name)


def test_bodies_that_cannot_be_used_get_a_sentence(ann, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 200_000
    for body, status, code, said in [
        ("", 400, "invalid", "goal: Describe the app first"),
        ("[]", 400, "unreadable", "one JSON object"),
        ("{", 400, "unreadable", "not valid JSON"),
        (b"\xff", 400, "unreadable", "not valid JSON"),
        ("[" * 100_000, 400, "unreadable", "nested"),
        ('{"goal": 1e999}', 400, "unreadable", "1e999"),
        ('{"goal": "\\ud800"}', 400, "invalid", "goal: "),
        ('{"goal": "\\u0000"}', 400, "invalid", "goal: "),
        ('{"goal": "  "}', 400, "invalid", "Describe the app first"),
        ('{"goal": {"a": 1}}', 400, "invalid", "goal: "),
        ('{"goal": "A rota", "publik": true}', 400, "invalid", "publik: There is no such field"),
        ('{"\\ud800": 1}', 400, "invalid", "no such field"),
        (f'{{"goal": "{"a" * 2001}"}}', 400, "invalid", "2,000 characters"),
        (" " * 200_001, 413, "too_large", "Send less"),
    ]:
        error = ann.call("POST", "projects/", body, status)
        assert error["code"] == code and said in error["message"], body[:40]
    assert ann.call("POST", "projects/", "goal=A", 415, content_type="text/plain")["code"] == "wrong_type"
    assert ann.get("projects/")["count"] == 1


@pytest.mark.parametrize("address", ["{}answers/" + "9" * 30 + "/", "{}cells/?page=" + "9" * 30, "projects/%00/", "me"])
def test_an_address_that_leads_nowhere_is_json_too(ann, address):
    response = ann.client.get(ROOT + address.replace("{}", f"projects/{ann.slug}/"), headers={"Accept": "text/html"})
    assert (response.status_code, response.json()["code"]) == (404, "not_found")


def test_a_wrong_method_is_told_the_right_ones(db):
    response = Client().delete(f"{ROOT}site/")
    assert (response.status_code, response.json()["code"]) == (405, "wrong_method") and "GET" in response["Allow"]


def test_starts_and_copies_share_one_limit(ann, monkeypatch):
    monkeypatch.setattr(projects, "STARTS", type(projects.STARTS)("start", 2, projects.STARTS.span))
    ann.post("projects/", 400)
    ann.post("projects/", 201, goal="Another")
    assert ann.post("projects/", 429, goal="A third")["code"] == ann.post("{}copy/", 429)["code"] == "too_often"
