"""Every route, crossed with every kind of person."""

import re
import uuid

import pytest
from django.test import Client
from django.urls import get_resolver, resolve

from apps.accounts.models import User
from apps.cells.models import Answer
from apps.hives.models import Release
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from tests.swarm.building import Page, client_of

PEOPLE = ("anonymous", "stranger", "member", "owner")
IN = "sign in"
ADMIN, API = "/beekeeping/projects/project/{id}/change/", "/api/v1/projects/{slug}/"
TABLE = {
    "GET /": (200, 200, 200, 200),
    "GET /create/": (200, 200, 200, 200),
    "GET /p/{slug}/": (IN, 404, 200, 200),
    "GET /bee/": (IN, 200, 302, 302),
    "GET /bee/{slug}/": (IN, 404, 200, 200),
    "POST /bee/{slug}/": (IN, 404, 400, 400),
    "GET /a/{slug}/": (404, 404, 200, 200),
    "GET /a/{slug}/bundle/{release}/": (404, 404, 200, 200),
    "GET /preview/{slug}/": (404, 404, 200, 200),
    "GET /preview/{slug}/bundle/{release}/": (404, 404, 200, 200),
    "GET /beekeeping/": (IN, 200, 200, 200),
    "GET /beekeeping/projects/": (IN, 302, 302, 302),
    "GET /beekeeping/projects/project/": (IN, 200, 200, 200),
    "GET /beekeeping/projects/project/?q=secret": (IN, 200, 200, 200),
    f"GET {ADMIN}": (IN, 404, 404, 200),
    f"POST {ADMIN}": (IN, 404, 404, 400),
    "GET /beekeeping/projects/project/{id}/delete/": (IN, 404, 404, 404),
    "GET /beekeeping/projects/project/{id}/reword/": (IN, 404, 404, 200),
    "POST /beekeeping/projects/project/{id}/reword/": (IN, 404, 404, 400),
    "GET /beekeeping/projects/project/{id}/tests/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/activity/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/activity/live/no-such-run/": (IN, 404, 404, 404),
    "GET /beekeeping/projects/project/{id}/examples/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/examples/blank/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/together/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/data/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/data/tasks/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/data/tasks/add/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/data/tasks/import/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/data/tasks/record/1/": (IN, 404, 404, 404),
    "POST /beekeeping/projects/project/{id}/data/tasks/export/": (IN, 404, 404, 200),
    "POST /beekeeping/projects/project/{id}/download/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/autopilot/": (IN, 404, 404, 200),
    "GET /beekeeping/projects/project/{id}/autopilot/status/": (IN, 404, 404, 200),
    "POST /beekeeping/projects/project/{id}/autopilot/switch/": (IN, 404, 404, 404),
    "GET /preview/{slug}/as/Ann/member/": (404, 404, 200, 200),
    "GET /beekeeping/governance/decision/": (IN, 200, 200, 200),
    "GET /beekeeping/governance/decision/?project__id__exact={id}": (IN, 200, 200, 200),
    "GET /beekeeping/registry/entry/": (IN, 200, 200, 200),
    "GET /beekeeping/registry/entry/?chain={id}": (IN, 200, 200, 200),
    "POST /api/v1/projects/": (403, 400, 400, 400),
    f"GET {API}": (403, 404, 200, 200),
    f"GET {API}card/": (403, 404, 204, 204),
    f"POST {API}answers/": (403, 404, 400, 400),
    f"GET {API}answers/{{answer}}/": (403, 404, 200, 200),
}
# These show nothing of any project.
ELSEWHERE = re.compile(r"account_.*|owner_sign_in|healthz|words|frame|engine|login|logout")


@pytest.fixture
def names(build):
    build.until("publish").press({"audience": "member"}, act="publish")
    with in_projects(build.project.id):
        Membership.objects.create(project=build.project, user=User.objects.create(username="member"), role="member")
    found = {"release": build.rows(Release)[0].id, "answer": build.rows(Answer)[0].id}
    return found | {"slug": build.project.slug, "id": build.project.id}


def ask(client, route, names):
    method, url = route.format(**names).split()
    if method == "GET":
        return client.get(url)
    return client.post(url, {"act": "approve"}, **({"content_type": "application/json"} if "/api/" in url else {}))


def outcome(response):
    return IN if "/login/?next=" in response.get("Location", "") else response.status_code


def clients():
    return dict(zip(PEOPLE, (Client(), client_of("stranger"), client_of("member"), client_of("ann")), strict=True))


def test_each_person_gets_what_the_table_says(names):
    people = clients()
    found = {route: tuple(outcome(ask(client, route, names)) for client in people.values()) for route in TABLE}
    assert found == TABLE


def test_a_project_that_is_forbidden_looks_like_one_that_is_missing(names):
    def seen(client, route, names):
        response = ask(client, route, names)
        text = response.text + response.get("Location", "")
        return response.status_code, re.sub(rf"{names['slug']}|{names['id']}|\w{{64}}", "", text)

    missing = names | {"slug": "no-such-project", "id": uuid.uuid4()}
    for column, (person, client) in enumerate(clients().items()):
        for route, row in TABLE.items():
            if row[column] in (IN, 403, 404) or person == "stranger":
                assert seen(client, route, names) == seen(client, route, missing), (person, route)
            if person in ("anonymous", "stranger") or (person == "member" and "beekeeping" in route):
                assert "My tasks" not in ask(client, route, names).text, (person, route)


def test_the_table_has_every_route():
    def named(patterns):
        for each in patterns:
            yield from named(each.url_patterns) if hasattr(each, "url_patterns") else [each.name]

    paths = [
        re.sub(r"\{\w+\}", "1", route.split()[1].partition("?")[0].replace("{id}", str(uuid.uuid4())))
        for route in TABLE
    ]
    absent = set(named(get_resolver().url_patterns)) - {resolve(path).url_name for path in paths}
    assert {name for name in absent if not ELSEWHERE.fullmatch(name)} == set()


def test_a_member_is_offered_no_link_that_only_the_owner_can_follow(build):
    build.until("approve")
    member = client_of("member")
    with in_projects(build.project.id):
        Membership.objects.create(project=build.project, user=User.objects.get(username="member"), role="member")
    for url in ("/", f"/p/{build.project.slug}/", build.bee_url):
        page = Page(member.get(url))
        assert "waiting for its owner" in page.text
        assert build.admin_url not in page.links


def test_every_write_needs_the_csrf_token(build):
    client = Client(enforce_csrf_checks=True)
    client.force_login(build.owner)
    for url in ("/create/", build.bee_url, build.admin_url, "/api/v1/projects/"):
        assert client.post(url, {"goal": "An app"}).status_code == 403
