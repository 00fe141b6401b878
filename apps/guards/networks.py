"""Which volunteers count as neighbours, of whom only one may sit on a result."""

from ipaddress import ip_network

from django.utils.crypto import salted_hmac

# `network_of` makes the second of IPv6's loopback address.
_LOOPBACK = tuple(map(ip_network, ("127.0.0.0/8", "::/64")))
# A classroom or an office that runs its own site is all in one of these.
_PRIVATE = tuple(map(ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7")))


def neighbourhood_of(network: str) -> str:
    """A keyed hash of its /24 or /48, or nothing for this machine. All unknown addresses share one."""
    try:
        parsed = ip_network(network, strict=False)
    except ValueError:
        return _hashed("unknown")
    if any(parsed.network_address in each for each in _LOOPBACK):
        return ""
    if any(parsed.network_address in each for each in _PRIVATE):
        return _hashed(parsed)
    return _hashed(ip_network((parsed.network_address, 24 if parsed.version == 4 else 48), strict=False))


def _hashed(network: object) -> str:
    return salted_hmac("guards.networks", str(network), algorithm="sha256").hexdigest()[:16]
