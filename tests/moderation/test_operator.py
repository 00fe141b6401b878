import pytest
from django.http import Http404
from django.test import Client

from apps.accounts.owner import site_owner
from apps.governance.models import Decision
from apps.moderation import listings
from apps.moderation.models import Report
from apps.projects.models import Project
from tests.swarm.building import Page, client_of

SITE = "/beekeeping/site/"


@pytest.fixture
def operator(db):
    return client_of(site_owner().username)


def press(operator, act, **typed):
    return operator.post(SITE, Page(operator.get(SITE)).press_for(act=act) | typed)


def is_seen(build):
    return Client().get(f"/p/{build.project.slug}/").status_code == 200


def test_a_project_is_public_only_once_the_operator_agrees(build, operator):
    build.act("make_public")
    assert not is_seen(build)
    assert press(operator, "refuse").status_code == 400
    press(operator, "refuse", reason="Say what it is for.")
    assert not is_seen(build)
    assert "Say what it is for." in build.page(build.admin_url.replace("change", "settings")).text
    build.act("make_public")
    assert press(operator, "agree").status_code == 400
    press(operator, "agree", reason="It says so now.")
    assert is_seen(build)


def test_a_request_that_was_withdrawn_cannot_be_agreed_to(build, operator):
    build.act("make_public")
    stale = Page(operator.get(SITE)).press_for(act="agree") | {"reason": "A good cause."}
    build.act("make_private")
    assert operator.post(SITE, stale).status_code == 400
    assert not is_seen(build)


def test_a_new_project_can_ask_at_once_and_the_operators_own_need_not(build, operator):
    for client in (build.client, operator):
        client.post("/create/", {"goal": "A quiz", "is_public": "on"})
    assert list(Project.objects.order_by("created").values_list("listing", flat=True)) == [
        "private",
        "requested",
        "public",
    ]


def test_a_reported_app_is_taken_down_for_everyone_and_put_back_whole(build, operator):
    slug, member = build.until("live").make_public().project.slug, build.add("bob")
    Client().post(f"/report/{slug}/", {"kind": "deceiving", "text": "It asks for my bank's password."})
    assert "my bank" in operator.get(SITE).text
    assert "my bank" not in build.client.get("/beekeeping/registry/entry/").text
    assert press(operator, "take_down").status_code == 400
    press(operator, "take_down", reason="It poses as a bank.")
    closed = [f"/a/{slug}/", f"/preview/{slug}/", build.bee_url]
    assert {client.get(url).status_code for client in (member, build.client) for url in closed} == {404}
    assert not is_seen(build)
    assert not Report.objects.get().is_open
    assert "It poses as a bank." in build.page(build.admin_url).text
    assert build.client.post(build.admin_url.replace("change", "download")).status_code == 200
    operator.post(SITE, {"act": "put_back", "project": f"https://waggle.example/a/{slug}/?x=1"})
    assert is_seen(build)
    assert Client().get(f"/a/{slug}/").status_code == 200
    assert [each.kind for each in build.rows(Decision, by=site_owner())][1:] == [
        "project.taken_down",
        "project.put_back",
    ]


def test_an_owner_cannot_rule_on_their_own_project(build):
    build.act("make_public")
    given = {"project": build.project, "by": build.owner, "reason": "Mine"}
    for service, more in [
        (listings.answer_request, {"agreed": True}),
        (listings.take_down, {}),
        (listings.put_back, {}),
    ]:
        with pytest.raises(Http404):
            service(**given, **more)


def test_reports_are_limited_and_one_that_is_refused_keeps_its_words(build):
    url, posted = f"/report/{build.make_public().project.slug}/", {"kind": "other", "text": "My words"}
    responses = [Client().post(url, posted) for _each in range(11)]
    assert [each.status_code for each in responses] == [302] * 10 + [429]
    assert "My words" in responses[-1].text
