"""What a link or an invitation leads to. Finding out signs up nobody, and uses nothing up."""

import hashlib
from typing import NamedTuple
from urllib.parse import urlsplit

from apps.client import projects
from apps.client.home import Home
from apps.client.replies import TEXT, expect, having, many, maybe, one_line
from apps.signing.client import Client, Failure
from apps.signing.keyring import Unusable, url_of
from apps.signing.keys import PrivateKey
from apps.wording import _

_ACCEPTED = "invitations"
_SLUG = TEXT | {"pattern": r"^[-\w]{1,60}$"}
_PERSON = having(person=having(name=TEXT), is_guest={"type": "boolean"})


class Offer(NamedTuple):
    site: str
    slug: str = ""
    """Empty for an invitation, until it is accepted."""
    code: str = ""
    name: str = ""
    """Empty if this device may not see the project."""
    needs_account: bool = False


class Identity(NamedTuple):
    state: str
    """`none`, `guest`, `account`, or the site's `key_waiting` or `revoked_key`."""
    name: str = ""


def read(link: str, invitation: str, site: str) -> Offer:
    """It has neither a slug nor a code if only a site is named."""
    typed = one_line((invitation or link).strip())
    address, mark, code = typed.partition("#")
    if mark and address.rstrip("/").endswith("/invite") and code:
        return Offer(url_of(address), code=code)
    if invitation:
        if not (site or link):
            raise Unusable(_("A code does not say which site it is for. Add --site, or give the whole link."))
        return Offer(url_of(site or link), code=typed)
    if site and typed and "/" not in typed:
        typed = f"{url_of(site)}/p/{typed}/"
    if not (typed := typed or site):
        raise Unusable(_("Say what to join: a project’s link, or --invite with an invitation."))
    url = url_of(typed)
    if urlsplit(typed if "://" in typed else f"//{typed}").path.strip("/") in ("", "bee"):
        return Offer(url)
    return Offer(*projects.project_at(typed))


def _client(home: Home, site: str) -> Client:
    kept = home.keyring.find(site)
    return Client(kept.key if kept else PrivateKey.generate(), site)


def identity(home: Home, site: str) -> Identity:
    if not home.keyring.find(site):
        return Identity("none")
    with _client(home, site) as client:
        try:
            device = expect(client, _PERSON, client.call("GET", "me/device/"))
        except Failure as failure:
            if failure.code not in ("unknown_key", "key_waiting", "revoked_key"):
                raise
            return Identity("none" if failure.code == "unknown_key" else failure.code)
    return Identity("guest" if device["is_guest"] else "account", one_line(device["person"]["name"]))


def being_built(home: Home, site: str) -> list[Offer]:
    with _client(home, site) as client:
        said = client.call_unsigned("GET", "directory/?stage=building&page_size=20")
        found = expect(client, having(results=many(having(slug=_SLUG, name=TEXT))), said)["results"]
    return [Offer(site, each["slug"], name=one_line(each["name"])) for each in found]


def look_up(home: Home, offer: Offer, who: Identity) -> Offer:
    with _client(home, offer.site) as client:
        if offer.code:
            try:
                said = client.call_unsigned("POST", "invitations/look-up/", {"code": offer.code})
            except Failure as failure:
                if failure.code != "refused":
                    raise
                # A code that this device has used up still leads to its project.
                if slug := home.read(_ACCEPTED, {}).get(_digest(offer)):
                    return look_up(home, Offer(offer.site, slug), who)
                message = _("%(cause)s If you have accepted it already, join by the project’s link.", cause=failure)
                raise Failure(failure.code, message) from None
            invited = expect(client, having(project=TEXT, role=TEXT), said)
            _require_worker(invited["role"])
            return offer._replace(name=one_line(invited["project"]), needs_account=True)
        call = client.call if who.state in ("guest", "account") else client.call_unsigned
        try:
            project = expect(client, having(name=TEXT, role=maybe(TEXT)), call("GET", f"projects/{offer.slug}/"))
        except Failure as failure:
            if failure.code != "not_found":
                raise
            return offer._replace(needs_account=True)
    _require_worker(project["role"])
    return offer._replace(name=one_line(project["name"]))


def _require_worker(role: str | None) -> None:
    if role == "observer":
        raise Unusable(_("An observer watches in a browser, and answers no cards. Ask the owner to make you a member."))


def accept(home: Home, offer: Offer) -> str:
    """Gives the project's slug. The device must belong to an account."""
    with _client(home, offer.site) as client:
        try:
            said = client.call("POST", "invitations/accept/", {"code": offer.code})
        except Failure as failure:
            if failure.code != "refused" or not (said := _accepted_meanwhile(client, offer)):
                raise
        slug: str = expect(client, having(slug=_SLUG), said)["slug"]
    with home.changing(_ACCEPTED, {}) as accepted:
        accepted[_digest(offer)] = slug
    return slug


def _accepted_meanwhile(client: Client, offer: Offer) -> object:
    """Someone who signs up to add this device is led to the invitation's button, which may use the code up."""
    listed = having(results=many(having(name=TEXT, role=maybe(TEXT))))
    own = expect(client, listed, client.call("GET", "projects/?page_size=200"))["results"]
    found = [each for each in own if (one_line(each["name"]), each["role"]) == (offer.name, "member")]
    return found[0] if len(found) == 1 else None


def _digest(offer: Offer) -> str:
    return hashlib.sha256(f"{offer.site} {''.join(filter(str.isalnum, offer.code)).upper()}".encode()).hexdigest()
