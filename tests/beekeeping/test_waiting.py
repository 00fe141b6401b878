from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.core import mail
from django.db.models import F
from django.test import Client

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.beekeeping import notices
from apps.beekeeping.tasks import send_notices
from apps.councils.models import Run
from apps.dashboard.models import Standing
from apps.dashboard.standings import catch_up
from apps.projects.models import Project
from apps.projects.scope import in_projects
from tests.councils.sitting import Sitting
from tests.swarm.building import Build, client_of


@pytest.fixture(autouse=True)
def mail_server(settings):
    settings.HAS_MAIL, settings.PUBLIC_URL = True, "https://waggle.example"


def count(client):
    catch_up(Project.objects.all(), 10)
    return client.get("/beekeeping/waiting/").json()["count"]


def with_address(person, verified=True):
    EmailAddress.objects.create(user=person, email=f"{person}@example.com", primary=True, verified=verified)


def sweep(after=timedelta(minutes=6)):
    catch_up(Project.objects.all(), 10)
    Standing.objects.update(since=F("since") - after)
    send_notices()
    sent, mail.outbox = mail.outbox, []
    return sent


def test_the_count_follows_what_waits_for_that_person(build):
    member = build.add("bob")
    assert count(build.client) == 0
    build.until("approve")
    assert (count(build.client), count(member), count(Client())) == (1, 0, 0)
    build.press(act="approve")
    assert count(build.client) == 0


def test_an_owner_is_mailed_once_for_each_wait_and_not_while_they_may_be_there(build):
    with_address(build.owner)
    build.until("approve")
    Build().until("approve")
    assert sweep(after=timedelta(minutes=1)) == []
    (message,) = sweep()
    assert message.to == ["ann@example.com"]
    assert message.body.count("The plan is ready") == 2
    assert "https://waggle.example/beekeeping/" in message.body
    assert sweep() == []
    build.until("publish")
    assert "ready to try" in sweep()[0].body


@pytest.mark.parametrize(("verified", "wanted"), [(False, True), (True, False)])
def test_no_mail_goes_to_an_unverified_address_or_to_someone_who_declined(build, verified, wanted):
    with_address(build.owner, verified)
    User.objects.update(wants_mail=wanted)
    build.until("approve")
    assert sweep() == []


def test_a_notice_outlasts_a_dead_mail_server(build, monkeypatch):
    def refuse(*_message):
        raise ConnectionRefusedError

    with_address(build.owner)
    build.until("approve")
    with monkeypatch.context() as patched:
        patched.setattr(notices, "send_mail", refuse)
        assert sweep() == []
    assert len(sweep()) == 1


def test_the_operator_is_told_of_requests_but_not_once_for_each(build):
    with_address(operator := site_owner())
    assert sweep() == []
    build.act("make_public")
    assert count(client_of(operator.username)) == 1
    assert "/beekeeping/site/" in sweep()[0].body
    Build("bob").act("make_public")
    assert sweep() == []


def test_a_new_owner_is_mailed_about_a_wait_that_the_last_one_was_told_of(build):
    build.until("approve").add("bob")
    with_address(bob := User.objects.get(username="bob"))
    assert sweep() == []
    build.act("transfer", person=bob.id)
    assert [message.to for message in sweep()] == [["bob@example.com"]]


def test_a_councils_question_is_listed_in_the_api_and_mailed_once(build):
    with_address(build.owner)
    council = Sitting.start(build, package="incident-response", filler="script")
    assert sweep() == []
    with in_projects(build.project.id):
        Run.objects.update(asked=F("asked") - timedelta(minutes=6))
    assert (["approval" in each.body for each in sweep()], sweep()) == ([True], [])
    listed = [each.get("/api/v1/me/waiting/councils/").json()["results"] for each in (build.client, build.add("bob"))]
    assert [[(run["project"], run["id"]) for run in each] for each in listed] == [
        [(build.project.slug, council.id)],
        [],
    ]
