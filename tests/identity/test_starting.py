"""A key starts projects only where its person has said so, and never decides anything in them."""

import pytest

from apps.identity.models import Key
from apps.signing.client import Failure
from tests.identity.signing import Device
from tests.identity.test_devices import just_signed_in


def refusal(device, method, path, body=None):
    with pytest.raises(Failure) as raised:
        device.call(method, path, body)
    return raised.value.code


def test_the_account_grants_it_to_one_key_and_takes_it_back(ann, device):
    page, start = f"/accounts/devices/{device.key.id}/starting/", ("POST", "me/device/projects/", {"goal": "A list"})
    client = just_signed_in("ann")
    assert refusal(device, *start) == "beyond_key" and device.call("GET", "me/device/")["may_start"] is False
    client.post(page, {"choice": "allow"})
    project = device.call(*start)
    assert (project["role"], project["listing"]) == ("owner", "private")
    assert page in client.get("/accounts/devices/").text and refusal(Device(ann), *start) == "beyond_key"
    assert refusal(device, *start[:2], {"goal": "A list", "is_public": True}) == "invalid"
    for act in ("approve", "publish", "make_public"):
        assert refusal(device, "POST", f"projects/{project['slug']}/acts/{act}/", {}) == "beyond_key"
    client.post(page, {"choice": "forbid"})
    assert refusal(device, *start) == "beyond_key"


def test_granting_it_needs_a_recent_sign_in(ann, device, client):
    client.force_login(ann)
    response = client.post(f"/accounts/devices/{device.key.id}/starting/", {"choice": "allow"})
    assert "reauthenticate" in response.url and not Key.objects.get().may_start
