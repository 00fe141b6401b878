import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from apps.accounts.models import User
from apps.projects.access import part_in
from apps.projects.scope import across_projects
from apps.registry.models import Body
from apps.teams.models import Invitation
from tests.swarm.building import Page, client_of


def people_url(build):
    return build.admin_url.replace("change/", "people/")


def invite(build, **terms):
    response = build.client.post(people_url(build), {"act": "invite", "role": "member", "uses": 1, "days": 14} | terms)
    return re.search(r'id="code"[^>]*>([\w-]+)<', response.text)[1]


def use(build, code, name):
    """Returns their role afterwards."""
    client = client_of(name)
    if (response := client.post("/invite/", {"code": code})).status_code == 302:
        client.post(response.url, Page(client.get(response.url)).presses[0])
    return part_in(User.objects.get(username=name), build.project)


def test_a_code_works_as_often_as_it_may_and_is_stored_nowhere(build):
    code = invite(build, uses=2, role="observer")
    assert [use(build, code, name) for name in ("bob", "bob", "cy", "di")] == ["observer", "observer", "observer", ""]
    stored = repr([vars(each) for each in (*build.rows(Invitation), *Body.objects.all())])
    assert code[:5] not in stored + build.page(people_url(build)).text


@pytest.mark.parametrize(
    "typed",
    [
        str.lower,
        lambda code: f" {code.replace('-', ' – ')}\u200b\n",
        lambda code: f"https://waggle.example/invite/#{code}",
        lambda code: "".join(chr(ord(each) + 0xFEE0) for each in code),
    ],
)
def test_a_code_works_as_people_type_it(build, typed):
    assert use(build, typed(invite(build)), "bob") == "member"


def test_an_expired_or_revoked_code_reads_like_a_wrong_one(build):
    expired, revoked = invite(build), invite(build)
    first, second = build.rows(Invitation)
    with across_projects():
        Invitation.objects.filter(id=first.id).update(expires=timezone.now() - timedelta(seconds=1))
    build.act("revoke_invitation", invitation=second.id)
    for code in (expired, revoked, "AAAAA-AAAAA"):
        assert "wrong, used up or out of date" in Client().post("/invite/", {"code": code}).text


def test_revoking_stops_someone_who_has_entered_the_code_already(build):
    client = client_of("bob")
    url = client.post("/invite/", {"code": invite(build)}).url
    press = Page(client.get(url)).presses[0]
    build.act("revoke_invitation", invitation=press["invitation"])
    assert "run out" in client.post(url, press, follow=True).text
    assert part_in(User.objects.get(username="bob"), build.project) == ""


def test_guessing_is_limited_by_address_and_by_account(build):
    code, bob = invite(build), client_of("bob")
    for number in range(20):
        assert bob.post("/invite/", {"code": "wrong"}, REMOTE_ADDR=f"2001:db8::{number}").status_code == 400
    neighbour = Client()
    statuses = [
        neighbour.post("/invite/", {"code": code}, REMOTE_ADDR="2001:db8::ffff").status_code for _ in range(181)
    ]
    assert statuses == [302] * 180 + [429]
    assert bob.post("/invite/", {"code": code}, REMOTE_ADDR="192.0.2.1").status_code == 429
    assert Client().post("/invite/", {"code": code}, REMOTE_ADDR="192.0.2.2").status_code == 302


def test_an_invitation_waits_while_a_newcomer_signs_up(build):
    client = Client()
    page = Page(client.post("/invite/", {"code": invite(build)}, follow=True))
    sign_up = next(link for link in page.links if "signup" in link and "next=" in link)
    password = dict.fromkeys(["password1", "password2"], "a long enough phrase")
    url = client.post(sign_up, {"username": "bob", **password}).url
    assert client.post(url, Page(client.get(url)).presses[0]).url == f"/p/{build.project.slug}/"


def test_an_old_code_neither_undoes_the_owners_decision_nor_lowers_a_role(build):
    code = invite(build, uses=9)
    assert (use(build, code, "bob"), use(build, code, "cy")) == ("member", "member")
    bob, cy = (User.objects.get(username=name).id for name in ("bob", "cy"))
    build.act("remove_member", person=bob)
    build.act("set_role", person=cy, role="observer")
    assert (use(build, code, "bob"), use(build, code, "cy"), use(build, code, "ann")) == ("", "observer", "owner")
    assert use(build, invite(build), "bob") == "member"


@pytest.mark.parametrize("terms", [{"role": "owner"}, {"uses": 0}, {"uses": 101}, {"days": 91}, {"label": "\0"}])
def test_terms_past_the_limits_are_refused(build, terms):
    posted = {"act": "invite", "role": "member", "uses": 1, "days": 14} | terms
    assert build.client.post(people_url(build), posted).status_code == 400
    assert build.rows(Invitation) == []
