"""The sites at which the person lets an agent start projects. The site must allow it too, for this device's key."""

from typing import Any

from apps.client.home import Home
from apps.signing.client import Client

_FILE = "starting.json"


def allowed_sites(home: Home) -> list[str]:
    return [site for site in home.read(_FILE, []) if isinstance(site, str)]


def set_allowed(home: Home, site: str, *, is_allowed: bool) -> None:
    with home.changing(_FILE, []) as sites:
        sites[:] = [each for each in sites if each != site] + [site] * is_allowed


def device(client: Client) -> Any:
    # The checker of replies is slow to load, and this module is part of every start.
    from apps.client.replies import expect, having

    flag = {"type": "boolean"}
    return expect(client, having(is_guest=flag, may_start=flag), client.call("GET", "me/device/"))
