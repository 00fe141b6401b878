import json

import pytest
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount, SocialToken

from apps.accounts.models import User
from apps.accounts.tokens import create_token
from apps.moderation.models import Report
from apps.personal.exporting import EXPORTS
from apps.personal.sections import SECTIONS, WITHOUT_A_SECTION
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.teams.members import remove_member, transfer
from tests.personal.people import App, Browser
from tests.swarm.building import build, quick_gate

__all__ = ["build", "quick_gate"]


def test_every_link_to_a_person_is_exported_or_left_out_for_a_reason():
    links = [field for field in User._meta.get_fields(include_hidden=True) if field.auto_created and not field.concrete]
    assert {(link.related_model._meta.label, link.field.name) for link in links} == {
        *((section.model, section.link) for section in SECTIONS.values()),
        *WITHOUT_A_SECTION,
    }


def test_it_holds_the_account_and_none_of_its_secrets(app):
    ann = Browser().sign_in()
    person = ann.person
    token = create_token(person, name="Laptop")
    EmailAddress.objects.create(user=person, email="ann@example.com", verified=True)
    Authenticator.objects.create(user=person, type="recovery_codes", data={"seed": "SECRET"})
    SocialToken.objects.create(account=SocialAccount.objects.create(user=person, provider="github"), token="SECRET")
    Report.objects.create(project=app.project, by=person, kind="other", text="Spam")
    Report.objects.create(project=app.project, by=app.owner, kind="other", text="SECRET")
    found = ann.export()
    assert found["profile.json"]["username"] == "ann"
    wanted = {"addresses": "ann@example.com", "tokens": "Laptop", "second_factors": "recovery_codes", "reports": "Spam"}
    for name, value in wanted.items():
        assert value in found[f"{name}.json"][0].values()
    for secret in ("SECRET", token, person.api_tokens.get().digest, person.password):
        assert secret not in json.dumps(found)


def test_it_holds_their_projects_with_all_their_data_even_when_taken_down(clock):
    own = App(owner="ann")
    Browser().do(own, text="A visitor's \ud800 笔记")
    Project.objects.update(is_taken_down=True)
    found = Browser().sign_in().export()
    assert found["projects/notes/project.json"]["slug"] == "notes"
    assert found["projects/notes/app/plan.json"]["name"] == "Notes"
    assert len(found["projects/notes/app/data/notes.json"]) == 1


def test_work_in_a_project_that_they_may_no_longer_see_says_nothing_of_it(build):
    build.until("architect")
    ann, bob, slug = Browser().sign_in(), User.objects.create(username="bob"), build.project.slug
    found = ann.export()
    assert found[f"projects/{slug}/project.json"]["goal"] == "A private to-do list"
    assert found[f"projects/{slug}/plan.json"]["name"] == "My tasks"
    assert found["memberships.json"] == [{"project": slug, "role": "owner"}]
    assert "My tasks" in found["answers.json"][0]["text"]
    with in_projects(build.project.id):
        Membership.objects.create(project=build.project, user=bob, role="member")
    transfer(project=build.project, by=build.owner, person=bob.pk, reason="A private reason")
    remove_member(project=build.project, by=bob, person=build.owner.pk)
    found = ann.export()
    assert [each["role"] for each in found["answers.json"]] == ["scout"]
    assert [each["kind"] for each in found["decisions.json"]] == ["plan.approved", "ownership.transferred"]
    for private in (slug, str(build.project.id), "My tasks", "private reason"):
        assert private not in json.dumps(found)


def test_from_anothers_app_it_holds_what_names_them_and_they_may_read(app):
    ann = Browser().sign_in()
    me = ann.id_in(app)
    ann.do(app, id="mine", text="Mine")
    shared = {"id": "shared", "owner": "bob", "people": [me], "text": "\ud800 笔记"}
    app.fill([shared, {"id": "about", "owner": "bob", "text": me}])
    app.fill([{"id": "open", "owner": me}, {"id": "unrelated"}], "seats")
    found = ann.export()
    assert found["apps/notes.json"]["records"] == {
        "notes": [{"id": "mine", "text": "Mine", "owner": me}, shared],
        "seats": [{"id": "open", "owner": me}],
    }
    assert [each["message"] for each in found["apps/notes.json"]["notifications"]] == ["Added"]
    assert not any(path.startswith("projects/") for path in found)


@pytest.mark.parametrize("closed", [{"audience": "member"}, {"is_taken_down": True}])
def test_an_app_that_they_may_no_longer_open_is_left_out(app, closed):
    ann = Browser().sign_in()
    ann.do(app, text="Mine")
    Project.objects.update(**closed)
    assert "apps/notes.json" not in ann.export()


def test_it_needs_recent_authentication_and_is_limited(db, settings):
    assert Browser().post("/accounts/data/export/").url.startswith("/accounts/login/")
    ann = Browser().sign_in()
    ann.confirm()
    statuses = [ann.post("/accounts/data/export/").status_code for _try in range(EXPORTS.times + 1)]
    assert statuses == [200] * EXPORTS.times + [429]
    settings.ACCOUNT_REAUTHENTICATION_TIMEOUT = 0
    assert ann.post("/accounts/data/export/").url.startswith("/accounts/reauthenticate/")
