"""Which addresses a tenant may make the server call: public ones, and those that the operator lists."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9_.-]+)(?::([0-9]{1,5}))?")
_IPV6_INTERNET = IPv6Network("2000::/3")
# These stand for the IPv4 address in their last 32 bits: mapped, and NAT64.
_IPV4_INSIDE = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))
# Python calls these global, in some or all of its versions: protocol assignments, Azure's host agent, and tunnels.
_ALSO_PRIVATE = [ip_network(each) for each in ("192.0.0.0/24", "168.63.129.16/32", "2001::/23", "2002::/16")]


def _unwrapped(address: Address) -> Address:
    return IPv4Address(address.packed[-4:]) if any(address in each for each in _IPV4_INSIDE) else address


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    routed = address.is_global and not address.is_multicast and (address.version == 4 or address in _IPV6_INTERNET)
    return routed and not any(address in network for network in _ALSO_PRIVATE)


def entry_for(host: str, port: int) -> str:
    """The narrowest entry that allows it."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def entry_of(url: str) -> str:
    parts = urlsplit(url)
    return entry_for(parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80))


@dataclass(frozen=True)
class Allowance:
    hosts: frozenset[tuple[str, int | None]] = frozenset()
    networks: tuple[IPv4Network | IPv6Network, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `HOST`, `HOST:PORT` and `NETWORK/BITS`, separated by commas. ValueError holds an entry that is none."""
        hosts, networks = set(), []
        for entry in text.lower().replace(",", " ").split():
            try:
                networks.append(ip_network(entry))
            except ValueError:
                if not (match := _HOST.fullmatch(entry)) or int(match[2] or 0) > 65535:
                    raise ValueError(entry) from None
                hosts.add((match[1].strip("[]"), int(match[2]) if match[2] else None))
        return cls(frozenset(hosts), tuple(networks))

    def lists(self, host: str, port: int) -> bool:
        """`host` is a name or an address, and is not looked up."""
        if self.hosts & {(host, port), (host, None)}:
            return True
        try:
            address = _unwrapped(ip_address(host))
        except ValueError:
            return False
        return any(address in network for network in self.networks)

    def permits(self, host: str, port: int, address: str) -> bool:
        """Whether to connect to an address that `host` resolved to."""
        return is_public(ip_address(address)) or self.lists(host, port) or self.lists(address, port)
