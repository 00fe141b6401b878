"""Every route, method and socket, crossed with every kind of person, for a private project and for a public one."""

import re
import uuid

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from apps.dashboard.standings import catch_up
from apps.projects.models import Project
from apps.teams.members import volunteer
from config.asgi import sockets
from tests.lending.guests import browser_of
from tests.site.routes import routes
from tests.site.table import API, FOR_GUESTS, PEOPLE, SOCKETS, TABLE, TEXTS
from tests.site.world import World, served_world
from tests.swarm.building import HIDDEN, Page

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_WRITE = re.compile(r'(INSERT|UPDATE|DELETE)(?!.{1,6}"django_session")')
# Without these the owner too would be told that there is no such thing.
POSTED = {"beekeeping:autopilot_switch": {"act": "pause"}, "beekeeping:steering": {"act": "pause"}}


def secret(purpose):
    return f"Secret{purpose}"


class Asked:
    """One request, which is undone afterwards."""

    def __init__(self, client, method, route, names):
        self.writes, url = [], route.url(names)
        send = getattr(client, method.lower())
        is_api = url.startswith("/api/")
        body = {} if is_api or method == "GET" else POSTED.get(route.name, {"act": "approve"})
        with transaction.atomic(), connection.execute_wrapper(self._note):
            response = send(url, body, **({"content_type": "application/json"} if is_api and method != "GET" else {}))
            transaction.set_rollback(True)
        self.status, place = response.status_code, response.get("Location", "")
        self.text = place + ("" if response.streaming else response.content.decode(errors="replace"))
        self.got_in = self.status not in (401, 403, 404, 405) and "/login/?next=" not in place

    def _note(self, execute, sql, values, many, context):
        result = execute(sql, values, many, context)
        if (verb := _WRITE.match(sql)) and (verb[1] == "INSERT" or context["cursor"].rowcount):
            self.writes.append(sql)
        return result

    def without(self, names):
        return self.status, re.sub(rf"{names['slug']}|{names['project_id']}|\w{{64}}", "", self.text)


def faults_at(world, route, is_public, seen):
    listed = {method: TABLE[method, route.name][is_public] for method in METHODS if (method, route.name) in TABLE}
    missing = world.names | {"slug": "no-such-project"} | dict.fromkeys(["project_id", "object_id"], str(uuid.uuid4()))
    for method, allowed in listed.items():
        for person in PEOPLE:
            asked, place = Asked(world.client(person), method, route, world.names), f"{person}: {method} {route.name}"
            if asked.got_in != (person in allowed) or asked.status >= 500:
                yield f"{place} answers {asked.status}"
            if not asked.got_in and asked.writes:
                yield f"{place} writes {asked.writes[0][:60]}"
            found = {purpose for purpose in TEXTS if secret(purpose) in asked.text}
            seen |= found
            yield from (f"{place} shows the {each}" for each in found if person not in TEXTS[each][is_public])
            if person != "owner" and HIDDEN[0] in asked.text:
                yield f"{place} shows a hidden test"
            if not is_public and person in ("anonymous", "removed") and route.url(missing) != route.url(world.names):
                absent = Asked(world.client(person), method, route, missing)
                if asked.without(world.names) != absent.without(missing):
                    yield f"{place} tells a forbidden project from a missing one"
    # Django's own views answer methods that they never name.
    if route.name not in {name for _method, name in API} and not any("other_owner" in each for each in listed.values()):
        for method in set(METHODS) - set(listed):
            if (asked := Asked(world.client("other_owner"), method, route, world.names)).got_in:
                yield f"other_owner: {method} {route.name} answers {asked.status}"


@pytest.mark.slow
@pytest.mark.parametrize("is_public", [False, True], ids=["private", "public"])
def test_each_person_gets_what_the_table_says_and_nothing_else(quick_gate, is_public):
    world, faults, seen = World(secret, is_public=is_public), [], set()
    catch_up(Project.objects.all(), 10)
    for route in routes():
        cache.clear()
        faults += faults_at(world, route, is_public, seen)
    assert not faults, "\n".join(faults)
    assert seen == set(TEXTS)


@pytest.mark.slow
@pytest.mark.parametrize("is_public", [False, True], ids=["private", "public"])
def test_a_guest_is_a_visitor_who_can_also_volunteer(quick_gate, is_public):
    world, guest, added = World(secret, is_public=is_public), browser_of(), set()
    cookies = {name: cookie.value for name, cookie in guest.cookies.items()}
    if is_public:
        volunteer(project=world.build.project, by=guest.guest)
    catch_up(Project.objects.all(), 10)
    hidden = [HIDDEN[0], *(secret(purpose) for purpose, rule in TEXTS.items() if "anonymous" not in rule[is_public])]
    named = {route.name: route for route in routes()}
    for (method, name), rule in TABLE.items():
        cache.clear()
        client = world.client("anonymous")
        client.cookies.load(cookies)
        asked = Asked(client, method, named[name], world.names)
        assert asked.status < 500 and not [each for each in hidden if each in asked.text], (method, name)
        assert asked.got_in or not asked.writes, (method, name)
        if asked.got_in != ("anonymous" in rule[is_public]):
            added.add((method, name))
    assert added == {(method, name) for method, name in FOR_GUESTS if is_public or "slug" not in named[name].parameters}


def test_the_table_has_every_route_and_every_method_of_the_api():
    assert {name for _method, name in TABLE} == {route.name for route in routes()}
    assert set(SOCKETS) == {str(each.pattern) for each in sockets}
    for route in routes():
        view = getattr(route.view, "cls", None)
        assert {(method, route.name) for method in METHODS if hasattr(view, method.lower())} <= set(TABLE)


@pytest.mark.slow
@pytest.mark.parametrize("is_public", [False, True], ids=["private", "public"])
def test_each_socket_opens_for_those_whom_the_table_names(own_server, is_public):
    world = served_world(own_server, "Plain %s", is_public)

    def opens(pattern, person, origin=own_server.url):
        cookies = {"waggle_visitor": world["visitor"], settings.SESSION_COOKIE_NAME: world["sessions"].get(person, "")}
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}
        address = f"ws://127.0.0.1:{own_server.port}/{pattern.replace('<slug:slug>', world['names']['slug'])}"
        try:
            with connect(address, additional_headers=headers, origin=origin, proxy=None):
                return True
        except InvalidStatus:
            return False

    found = {pattern: {person for person in PEOPLE if opens(pattern, person)} for pattern in SOCKETS}
    assert found == {pattern: rule[is_public] for pattern, rule in SOCKETS.items()}
    assert not any(opens(pattern, "owner", origin="http://127.0.0.1:1") for pattern in SOCKETS)


def test_every_write_needs_the_csrf_token(quick_gate):
    world, client, unguarded = World(secret, is_public=True), Client(enforce_csrf_checks=True), []
    for route in routes():
        for method in METHODS[1:]:
            if allowed := TABLE.get((method, route.name), [(), ()])[True]:
                client.cookies = world.client("owner" if "owner" in allowed else "operator").cookies
                if client.generic(method, route.url(world.names)).status_code != 403:
                    unguarded.append((method, route.name))
    assert unguarded == []


@pytest.mark.parametrize("role", ["member", "observer"])
def test_nobody_is_offered_a_link_that_only_the_owner_can_follow(build, role):
    client = build.until("approve").add("bob", role)
    for url in ("/", f"/p/{build.project.slug}/", *([build.bee_url] if role == "member" else [])):
        page = Page(client.get(url))
        assert "waiting for its owner" in page.text
        assert [link for link in page.links if str(build.project.id) in link] == []
