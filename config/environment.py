"""Turns environment variables into settings, or into a sentence that says what is wrong with one."""

import os
import re
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from apps.llm.addresses import Allowance
from apps.wording import _
from config.keys import is_secret, stored_secret

# The threads for sockets and tasks keep one each, and pages share the rest.
_FEWEST_CONNECTIONS, _USUAL_CONNECTIONS = 12, 16
_ORIGIN = re.compile(r"(https?)://([^\W_](?:[^\W_]|[.-])*|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")
_PORTS = {"http": 80, "https": 443}


def key(variable: str, path: Path) -> str:
    if not (given := os.environ.get(variable, "").strip()):
        return stored_secret(path)
    if not is_secret(given):
        message = _("%(name)s must be 64 hex digits, such as the contents of %(file)s.", name=variable, file=path.name)
        raise ImproperlyConfigured(message)
    return given


def keys(variable: str) -> list[str]:
    given = os.environ.get(variable, "").replace(",", " ").split()
    if not all(map(is_secret, given)):
        raise ImproperlyConfigured(_("%(name)s must be keys of 64 hex digits, separated by commas.", name=variable))
    return given


def allowance(variable: str) -> Allowance:
    try:
        return Allowance.parse(os.environ.get(variable, ""))
    except ValueError:
        message = _("%(name)s must list hosts or networks, such as localhost:11434,10.0.5.0/24.", name=variable)
        raise ImproperlyConfigured(message) from None


def _url(variable: str, schemes: set[str], path: str, example: str, query: str = ".*") -> str:
    """The sentence never repeats the value, which may hold a password."""
    if not (given := os.environ.get(variable, "").strip()):
        return ""
    try:
        parts = urlsplit(given)
        fits = re.fullmatch(path, parts.path) and re.fullmatch(query, parts.query)
        if parts.scheme in schemes and parts.port != 0 and fits:
            return given
    except ValueError:
        pass
    raise ImproperlyConfigured(_("%(name)s must look like %(example)s, or be unset.", name=variable, example=example))


def redis_url() -> str:
    """kombu takes none of redis-py's options but those for TLS, and reads a semicolon as the start of another URL."""
    url = _url("REDIS_URL", {"redis", "rediss"}, "/?[0-9]*", "redis://HOST:6379/0", query="(ssl_[^&]*(&|$))*")
    return url.replace(";", "%3B")


def search_url() -> str:
    return _url("WAGGLE_SEARCH_URL", {"http", "https"}, ".*", "https://search.example/search")


def public_url() -> str:
    """Spelled as a browser spells an origin, so that the two compare as text."""
    if not (given := os.environ.get("WAGGLE_URL", "").strip()):
        return ""
    with suppress(ValueError):
        if match := _ORIGIN.fullmatch(given.lower()):
            scheme, host, port = match[1], match[2].encode("idna").decode(), int(match[3] or _PORTS[match[1]])
            if 0 < port < 65536:
                return f"{scheme}://{host}" + ("" if port == _PORTS[scheme] else f":{port}")
    raise ImproperlyConfigured(_("WAGGLE_URL must look like https://waggle.example, with no path, or be unset."))


def relays() -> list[str]:
    given = os.environ.get("WAGGLE_BEACON_RELAYS", "").lower().replace(",", " ").split()
    if not all((match := _ORIGIN.fullmatch(each)) and 0 < int(match[3] or 1) < 65536 for each in given):
        raise ImproperlyConfigured(
            _("WAGGLE_BEACON_RELAYS must list addresses like https://relay.example, or be unset.")
        )
    return [each.rstrip("/") for each in given]


def ice_urls(variable: str, scheme: str) -> list[str]:
    """A browser makes no connection at all if one of them is malformed."""
    given = os.environ.get(variable, "").lower().replace(",", " ").split()
    transport = r"(?:\?transport=(?:udp|tcp))?" if scheme == "turn" else ""
    pattern = rf"{scheme}s?:(?:[a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(?::([0-9]{{1,5}}))?{transport}"
    if not all((match := re.fullmatch(pattern, each)) and 0 < int(match[1] or 1) < 65536 for each in given):
        message = _("%(name)s must list addresses like %(scheme)s:voice.example:3478.", name=variable, scheme=scheme)
        raise ImproperlyConfigured(message)
    return given


def turn() -> tuple[list[str], str, bool]:
    """The TURN servers, the secret that they share with Waggle, and whether all sound must pass through them."""
    urls, secret = ice_urls("WAGGLE_TURN_URLS", "turn"), token("WAGGLE_TURN_SECRET")
    always = choice("WAGGLE_TURN_ONLY", ["on", "off"], "off") == "on"
    if (urls or secret or always) and not (urls and secret):
        raise ImproperlyConfigured(_("A TURN server needs both WAGGLE_TURN_URLS and WAGGLE_TURN_SECRET. Set them."))
    return urls, secret, always


def proxies() -> list[IPv4Network | IPv6Network]:
    given = os.environ.get("WAGGLE_PROXIES", "").replace(",", " ").split() or ["127.0.0.1", "::1"]
    with suppress(ValueError):
        networks = [] if given == ["none"] else [ip_network(each) for each in given]
        # To trust everyone is to let every client choose its own address.
        if all(network.prefixlen for network in networks):
            return networks
    message = _("WAGGLE_PROXIES must be “none”, or list only your own proxies, such as 127.0.0.1,10.0.5.0/24.")
    raise ImproperlyConfigured(message)


def whole_number(variable: str, usual: int, least: int = 1) -> int:
    given = os.environ.get(variable, "").strip() or str(usual)
    if not (re.fullmatch("[0-9]{1,12}", given) and int(given) >= least):
        raise ImproperlyConfigured(_("%(name)s must be a whole number, %(least)s or more.", name=variable, least=least))
    return int(given)


def choice(variable: str, choices: list[str], usual: str) -> str:
    if (given := os.environ.get(variable, "").strip().lower() or usual) not in choices:
        raise ImproperlyConfigured(
            _("%(name)s must be one of: %(choices)s.", name=variable, choices=", ".join(choices))
        )
    return given


def search() -> str:
    chosen = choice("WAGGLE_SEARCH", ["words", "meaning"], "words")
    if chosen == "meaning" and not all(map(find_spec, ["huggingface_hub", "numpy", "onnxruntime", "tokenizers"])):
        raise ImproperlyConfigured(_("WAGGLE_SEARCH=meaning needs the extra “meaning”. Install it, or unset this."))
    return chosen


def token(variable: str) -> str:
    if (given := os.environ.get(variable, "").strip()) and not re.fullmatch("[!-~]{16,}", given):
        raise ImproperlyConfigured(_("%(name)s must be 16 or more letters and digits, or be unset.", name=variable))
    return given


def database(folder: Path) -> dict[str, Any]:
    url = _url("DATABASE_URL", {"postgres", "postgresql"}, "/[^/]{1,63}", "postgresql://USER:PASSWORD@HOST:5432/NAME")
    most = whole_number("WAGGLE_CONNECTIONS", _USUAL_CONNECTIONS, _FEWEST_CONNECTIONS)
    return _postgresql(url, most) if url else _sqlite(folder)


def _sqlite(folder: Path) -> dict[str, Any]:
    return {
        "ENGINE": "config.sqlite",
        "CONN_MAX_AGE": None,
        "NAME": folder / "waggle.sqlite3",
        "OPTIONS": {
            # A deferred transaction that reads and then writes fails at once under contention, instead of waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "cached_statements": 512,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def _postgresql(url: str, most: int) -> dict[str, Any]:
    given = dj_database_url.parse(url, engine="config.postgresql")
    options = {
        "application_name": "waggle",
        "connect_timeout": 5,
        # A machine that vanishes closes nothing. Neither end should wait for it, least of all holding a Hive's lock.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 3,
        "tcp_user_timeout": 30_000,
        "options": "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3",
    }
    # The pool doubles its pause until it gives up, and the next query starts it again. So it should give up early.
    pool = {"min_size": 1, "max_size": most, "timeout": 10, "reconnect_timeout": 1, "max_idle": 60}
    return {**given, "OPTIONS": options | given.get("OPTIONS", {}) | {"pool": pool}}
