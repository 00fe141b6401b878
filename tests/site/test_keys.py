"""Every route and method, asked with each person's key and nothing else."""

import pytest
from django.db import transaction
from django.test import Client

from apps.accounts.models import User
from apps.api.authentication import takes_keys
from tests.identity.signing import Device
from tests.site.routes import routes
from tests.site.table import API, FOR_KEYS, PEOPLE, TABLE
from tests.site.world import World

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
ONLY_FOR_KEYS = ("api_device", "api_guest_code", "api_device_projects")


def _undone(send, *args):
    with transaction.atomic():
        response = send(*args)
        transaction.set_rollback(True)
    return response


def test_the_table_has_every_operation_that_takes_a_key():
    views = {route.name: getattr(route.view, "cls", None) for route in routes()}
    assert {
        (method, name) for name, view in views.items() for method in METHODS if takes_keys(view, method)
    } == FOR_KEYS


@pytest.mark.slow
@pytest.mark.parametrize("is_public", [False, True], ids=["private", "public"])
def test_a_key_does_a_contributors_things_and_nothing_else(quick_gate, is_public):
    world = World(lambda purpose: f"Secret{purpose}", is_public=is_public)
    people = {name: User.objects.get(pk=world.client(name).session["_auth_user_id"]) for name in PEOPLE[1:]}
    devices, asked = {name: Device(person) for name, person in people.items()}, set()
    visitor = Client()
    for route in routes():
        url = route.url(world.names)
        if not hasattr(route.view, "cls") or route.name == "api_nowhere":
            visitor.cookies.clear()
            signed, unsigned = _undone(devices["owner"].send, "GET", url), _undone(visitor.get, url)
            assert signed.status_code == unsigned.status_code, route.name
            continue
        for method in METHODS:
            asked.add((method, route.name))
            if (row := (method.replace("HEAD", "GET"), route.name)) not in FOR_KEYS:
                for name in ("owner", "operator"):
                    response = _undone(devices[name].send, method, url)
                    assert response.status_code == 403, (name, row)
                    assert method == "HEAD" or response.json()["code"] == "beyond_key"
            elif method != "HEAD":
                allowed = set(devices) if route.name in ONLY_FOR_KEYS else TABLE[row][is_public] - {"anonymous"}
                answers = {name: _undone(device.send, method, url) for name, device in devices.items()}
                assert {name for name, each in answers.items() if each.status_code not in (401, 403, 404)} == allowed
                for private in ("record", "reason", "label", "token", "pilot", "report"):
                    assert not any(f"Secret{private}" in each.text for each in answers.values()), row
    assert {name for _method, name in set(API) - asked} == {"api_docs", "api_schema", "api_nowhere"}
