"""The projects that the person has chosen to help. No door works on any other."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from apps.client.home import Home
from apps.client.replies import TEXT, expect, fits, having, many, one_line
from apps.signing.client import Client, Failure
from apps.signing.keyring import Kept, Unusable, url_of
from apps.signing.keys import PrivateKey
from apps.wording import _

_FILE = "projects"
_SLUG = r"[-\w]{1,60}"
_LINK = re.compile(rf"/(?:p|a|join|bee|preview|api/v1/projects)/({_SLUG})(?:/|$)", re.ASCII)
_STORED = many(having(site=TEXT, slug=TEXT | {"pattern": f"^{_SLUG}$"}, name=TEXT, is_private={"type": "boolean"}))


class Chosen(NamedTuple):
    site: str
    """Its address, as `url_of` gives it."""
    slug: str
    name: str
    is_private: bool

    def is_same(self, other: "Chosen") -> bool:
        """Its name, and whether it is private, may have changed since it was chosen."""
        return (self.site, self.slug) == (other.site, other.slug)


def chosen(home: Home) -> list[Chosen]:
    if not fits(_STORED, stored := home.read(_FILE, [])):
        raise home.damaged(_FILE)
    return [Chosen(*(each[name] for name in Chosen._fields)) for each in stored]


def choose(home: Home, one: Chosen) -> None:
    with home.changing(_FILE, []) as stored:
        stored[:] = [*_others(home, one), one._asdict()]


def unchoose(home: Home, one: Chosen) -> None:
    with home.changing(_FILE, []) as stored:
        stored[:] = _others(home, one)


def _others(home: Home, one: Chosen) -> list[dict[str, object]]:
    return [each._asdict() for each in chosen(home) if not each.is_same(one)]


def project_at(link: str) -> tuple[str, str]:
    """The site and the slug."""
    site = url_of(link := link.strip())
    if found := _LINK.match(urlsplit(link if "://" in link else f"//{link}").path):
        return site, found[1]
    raise Unusable(
        _("That link names no project. Copy one from a project's page, such as %(site)s/p/NAME/.", site=site)
    )


def key_for(home: Home, site: str, device_name: str) -> Kept:
    """This device's key at the site. If the site knows none, it becomes a new guest's."""
    with home.locked("keys"):
        kept = home.keyring.find(site) or Kept(PrivateKey.generate(), site)
        with Client(kept.key, site) as client:
            if not (home.keyring.find(site) and _is_known(client)):
                client.start_as_guest(one_line(device_name)[:60].strip() or "waggle")
                with home.using(home.keyring.path_for(site)):
                    home.keyring.keep(kept.key, site)
    return kept


def _is_known(client: Client) -> bool:
    try:
        client.whose()
    except Failure as failure:
        if failure.code == "unknown_key":
            return False
        raise
    return True


def enrol(home: Home, site: str, slug: str, device_name: str) -> Chosen:
    """Call it only after the person has agreed."""
    with Client(key_for(home, site, device_name).key, site) as client:
        try:
            project = expect(client, having(name=TEXT, listing=TEXT), client.call("GET", f"projects/{slug}/"))
        except Failure as failure:
            raise _hidden(site, slug) if failure.code == "not_found" else failure from None
    choose(home, one := Chosen(site, slug, one_line(project["name"]), project["listing"] != "public"))
    return one


def _hidden(site: str, slug: str) -> Failure:
    message = _(
        "%(site)s has no project “%(slug)s” that you may see. Check the link, or ask its owner for an invitation.",
        site=site,
        slug=slug,
    )
    return Failure("not_found", message)
