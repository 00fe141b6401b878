"""Who is calling, and over what. Only a trusted proxy is believed about either."""

import logging
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings

from apps.operations.protocol import Scope, header

logger = logging.getLogger(__name__)

Address = IPv4Address | IPv6Address

_MOST_HOPS = 10
_MOST_WARNINGS = 10
_warned_of: set[Address] = set()


@dataclass(frozen=True)
class Caller:
    address: Address
    is_secure: bool
    is_local: bool
    """On this computer, and not through a proxy."""


def caller_of(scope: Scope) -> Caller:
    peer = _parsed(scope["client"][0]) if scope.get("client") else None
    peer = peer or IPv4Address("127.0.0.1")
    hops, scheme = header(scope, b"x-forwarded-for"), header(scope, b"x-forwarded-proto")
    is_secure = scope.get("scheme") in ("https", "wss")
    if not (hops or scheme):
        return Caller(peer, is_secure, is_local=peer.is_loopback)
    if not _is_trusted(peer):
        _warn_of(peer)
        return Caller(peer, is_secure, is_local=False)
    return Caller(_first_stranger(peer, hops), scheme.rpartition(",")[2].strip().lower() == "https", is_local=False)


def as_sent_by(caller: Caller, scope: Scope) -> Scope:
    """What was claimed is taken out, so that no library further in can believe it."""
    headers = [each for each in scope["headers"] if not each[0].startswith((b"x-forwarded-", b"forwarded", b"x-real-"))]
    if scope["path"] in settings.PROBE_PATHS:
        # A probe names a process by whatever address it has today.
        headers = [each for each in headers if each[0] != b"host"] + [(b"host", b"localhost")]
    return scope | {
        "client": (str(caller.address), 0),
        "scheme": ("http" if scope["type"] == "http" else "ws") + ("s" if caller.is_secure else ""),
        "headers": headers,
        # Daphne takes this from any client's Daphne-Root-Path header, and Django would start every link with it.
        "root_path": "",
    }


def _first_stranger(peer: Address, hops: str) -> Address:
    """Each proxy appends whom it heard from, so whatever stands left of the first stranger is that stranger's word."""
    for hop in reversed(hops.split(",")[-_MOST_HOPS:]):
        if not _is_trusted(peer) or not (earlier := _parsed(hop.strip())):
            break
        peer = earlier
    return peer


def _parsed(text: str) -> Address | None:
    """Some proxies add the port."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_trusted(address: Address) -> bool:
    return any(address in network for network in settings.TRUSTED_PROXIES)


def _warn_of(peer: Address) -> None:
    """A proxy that nobody listed shows only as endless redirects, or as everyone sharing one budget."""
    if peer.is_private and peer not in _warned_of and len(_warned_of) < _MOST_WARNINGS:
        _warned_of.add(peer)
        logger.warning("%s speaks as a proxy, and is not believed. If it is yours, add it to WAGGLE_PROXIES.", peer)
