"""Turns what the person typed into a source, or says what is missing."""

import re
import shutil
import socket
from contextlib import suppress
from dataclasses import dataclass, field, replace
from ipaddress import ip_address

import httpx2

from apps.client.engine import discovery
from apps.client.engine.services import SERVICES
from apps.client.engine.sources import Kind, Model, Source, Tier
from apps.client.engine.tools import TOOLS
from apps.llm.addresses import is_public
from apps.llm.providers.exchange import Trouble
from apps.signing.keyring import Unusable
from apps.wording import _


@dataclass(frozen=True)
class Wish:
    """Whatever is left out is the service's usual."""

    service: str
    name: str | None = None
    kind: Kind | None = None
    address: str | None = None
    key: str = field(default="", repr=False)
    models: tuple[str, ...] = ()
    context: int | None = None
    most_tokens: int | None = None
    tier: Tier | None = None
    per_day: int | None = None
    budget: float | None = None
    price_in: float | None = None
    price_out: float | None = None
    is_risk_accepted: bool = False


def outline(wish: Wish) -> Source:
    """With no key or models yet, so that a mistake is found before a key is asked for. Raises Unusable."""
    service, name = SERVICES[wish.service], wish.name or wish.service
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,40}", name):
        raise Unusable(_("That name cannot be used. Give up to 40 letters, digits, dots, - and _."))
    kind = service.kind if service.protocol == "tool" else wish.kind or service.kind
    if not kind or not (wish.address or service.address or service.protocol == "tool"):
        raise Unusable(_("Say where it is with --address, and what it is with --kind local, free or paid."))
    if service.kind == "paid" and kind != "paid":
        raise Unusable(_("This service charges for every call, so it needs a budget. Leave out --kind."))
    if kind == "paid" and not (len(wish.models) == 1 and wish.price_in and wish.price_out):
        raise Unusable(_("A paid key needs one --model, and its --price-in and --price-out for a million tokens."))
    if kind != "paid" and (wish.budget or wish.price_in or wish.price_out):
        raise Unusable(_("Only a paid key has prices and a budget. If this one is charged for, add --kind paid."))
    if service.protocol == "tool" and not shutil.which(program := TOOLS[wish.service].program):
        raise Unusable(_("“%(program)s” was not found. Install it and sign in to it first.", program=program))
    return Source(
        name=name,
        service=wish.service,
        kind=kind,
        protocol=service.protocol,
        models=(),
        address="" if service.protocol == "tool" else _checked(wish.address or service.address, kind),
        per_day=wish.per_day if wish.per_day is not None or kind == "paid" else service.per_day,
        is_counted_by_model=service.is_counted_by_model,
        zone=service.zone,
        budget=wish.budget or 0,
        only=wish.models,
        is_risk_accepted=wish.is_risk_accepted,
    )


def source_for(wish: Wish) -> Source:
    """It asks a free or local service for its models. Raises Unusable."""
    source = replace(outline(wish), key=wish.key)
    if not re.fullmatch(r"[!-~]{0,4000}", wish.key):
        raise Unusable(_("That is not a key: it holds spaces or unusual characters. Copy it again."))
    if source.service == "openrouter" and source.kind == "free":
        quota = discovery.openrouter_quota(source)
        source = replace(source, per_day=quota) if quota and wish.per_day is None else source
    if not (models := _models(source)):
        raise Unusable(
            _("%(address)s has no text model to lend. Load one, or name it with --model.", address=source.address)
        )
    return replace(source, models=tuple(_as_wished(model, wish) for model in models))


def running_here() -> list[str]:
    """The local services that answer at their usual ports."""
    found = []
    for name in (name for name, service in SERVICES.items() if service.kind == "local"):
        with suppress(Unusable):
            found += [name] if discovery.listed(outline(Wish(name))) else []
    return found


def _models(source: Source) -> list[Model]:
    service = SERVICES[source.service]
    if source.kind in ("paid", "subscription"):
        return [Model(name, service.context, service.tier) for name in source.only or [source.service]]
    try:
        found = {model.name: model for model in discovery.listed(source)}
    except discovery.NoAnswer as error:
        # Some servers that speak Chat Completions have no list.
        if not (source.only and error.trouble == Trouble.UNKNOWN_MODEL and source.service == "custom"):
            raise
        found = {name: Model(name, service.context) for name in source.only}
    if missing := [name for name in source.only if name not in found]:
        names = ", ".join(list(found)[:20])
        raise Unusable(_("“%(name)s” cannot be lent from there. These can: %(names)s.", name=missing[0], names=names))
    return [found[name] for name in dict.fromkeys(source.only) or filter(re.compile(service.lends).fullmatch, found)]


def _as_wished(model: Model, wish: Wish) -> Model:
    return Model(
        name=model.name,
        context=wish.context or model.context,
        tier=wish.tier or model.tier,
        most_tokens=wish.most_tokens or model.most_tokens,
        price_in=wish.price_in or 0,
        price_out=wish.price_out or 0,
    )


def _checked(address: str, kind: Kind) -> str:
    try:
        url = httpx2.URL(address.strip())
        is_plain = re.fullmatch(rb"[a-z0-9_.:-]+", url.raw_host) and not (url.userinfo or url.query or url.fragment)
        if url.scheme not in ("http", "https") or not is_plain or (url.port or 0) > 65535:
            raise httpx2.InvalidURL(address)
    except (httpx2.InvalidURL, ValueError):
        raise Unusable(_("That is not a service's address. Give one such as http://localhost:8080/v1.")) from None
    if (kind == "local" or url.scheme == "http") and not _is_near(url.host):
        raise Unusable(_("That address is not on your own computer or network. Use https, and --kind free or paid."))
    return str(url.copy_with(host=url.raw_host.decode())).rstrip("/")


def _is_near(host: str) -> bool:
    try:
        return not any(is_public(ip_address(place[0])) for *_kind, place in socket.getaddrinfo(host, None))
    except (OSError, ValueError):
        raise Unusable(_("No computer is called “%(host)s”. Check the address.", host=host)) from None
