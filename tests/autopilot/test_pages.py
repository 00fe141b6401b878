import pytest
from django.template import RequestContext, Template
from django.test import Client, RequestFactory

from apps.accounts.models import User
from apps.autopilot import calls
from apps.autopilot.models import Autopilot
from apps.autopilot.outcomes import HARMLESS, SETBACKS
from apps.llm.providers.exchange import Reply, Trouble
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from tests.llm.service import KEY
from tests.swarm.building import ANSWERS, client_of


@pytest.fixture
def member(grounded):
    person = User.objects.create(username="mo")
    with in_projects(grounded.project.id):
        Membership.objects.create(project=grounded.project, user=person, role="member")
    return person


def test_only_the_owner_may_open_its_pages(grounded, member):
    grounded.save()
    statuses = [
        [
            client.get(grounded.url).status_code,
            client.post(grounded.url).status_code,
            client.get(grounded.url + "status/").status_code,
            client.post(grounded.url + "switch/", {"act": "pause"}).status_code,
        ]
        for client in (Client(), client_of("stranger"), client_of("mo"), grounded.client)
    ]
    assert statuses == [[302] * 4, [404] * 4, [404] * 4, [200, 400, 200, 302]]


def test_a_member_sees_that_it_is_on_and_nothing_more(grounded, member):
    grounded.save()
    request = RequestFactory().get("/")
    request.user = member
    tag = Template("{% load autopilot %}{% autopilot_status project %}")
    shown = tag.render(RequestContext(request, {"project": grounded.project}))
    assert "is answering the cards" in shown and "tokens" not in shown and "<form" not in shown


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"address": "ftp://model.test"}, "Enter an address like"),
        ({"address": "https://me:secret@model.test"}, "Enter an address like"),
        ({"address": "https://model.test:99999"}, "Enter an address like"),
        ({"address": "http://model.test"}, "WAGGLE_MODEL_HOSTS=model.test:80"),
        ({"address": "", "key": ""}, "needs a key"),
        ({"key": "two\nlines"}, "A key has no spaces"),
        ({"scout_model": KEY}, "also in a model"),
        ({"default_in": "3"}, "both of its prices"),
        ({"default_in": "3", "default_out": "9", "scout_model": "large"}, "prices too"),
        ({"default_in": "NaN", "default_out": "9"}, "Enter a number"),
        ({"token_budget": ""}, "required"),
    ],
)
def test_bad_settings_are_explained_and_not_saved(grounded, typed, said):
    response = grounded.save(**typed)
    assert response.status_code == 400 and said in response.text
    assert grounded.rows(Autopilot) == []


def test_an_address_is_taken_as_services_print_it(grounded):
    for kind, typed, kept in [
        ("openai", "https://Model.test/api/v1/chat/completions/", "https://model.test/api/v1"),
        ("anthropic", "https://model.test/v1/messages", "https://model.test"),
        ("llamacpp", "https://model.test/", "https://model.test/v1"),
    ]:
        grounded.save(service=kind, address=typed)
        assert grounded.pilot.address == kept


def test_every_stop_has_a_reason_and_a_way_on_and_quotes_the_service_as_text(grounded):
    assert set(Trouble) <= {*SETBACKS, *HARMLESS}
    grounded.save()
    for reason, setback in SETBACKS.items():
        grounded.alter(Autopilot, stop=reason, detail="<marquee>")
        page = grounded.page(grounded.url + "status/")
        assert str(setback.advice) in page.text and page.press_for(act="go_on")
        assert "<marquee>" in page.text and "marquee" not in page.tags


def test_the_page_around_the_status_hears_when_the_project_moves_on(grounded):
    grounded.save()
    mark = grounded.client.get(grounded.url + "status/").context["mark"]

    def heard():
        return grounded.client.get(grounded.url + "status/", {"mark": mark, "calls": 0}).get("HX-Trigger")

    assert heard() is None
    calls.end(grounded.project, calls.begin(grounded.project), Reply(), Trouble.OVERLOADED, "", None)
    assert heard() == "autopilot-spent"
    grounded.paste(ANSWERS["scout"])
    assert heard() == "autopilot-moved"
