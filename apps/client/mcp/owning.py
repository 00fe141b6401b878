"""The sites at which the person lets an agent start projects. The site must allow it too, for this device's key."""

from apps.client.home import Home

_FILE = "starting.json"


def allowed_sites(home: Home) -> list[str]:
    return [site for site in home.read(_FILE, []) if isinstance(site, str)]


def set_allowed(home: Home, site: str, *, is_allowed: bool) -> None:
    with home.changing(_FILE, []) as sites:
        sites[:] = [each for each in sites if each != site] + [site] * is_allowed
