"""This device's keys: one file for each site, which only its user can read. Sites never share a key."""

import json
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import httpx2
import platformdirs

from apps.disk import put
from apps.signing.keys import SEED_BYTES, PrivateKey, from_text, to_text
from apps.signing.statements import site_at
from apps.wording import _

FORMAT = "waggle-key-1"
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")


class Unusable(Exception):
    """The text says why, for the person."""


class Kept(NamedTuple):
    key: PrivateKey
    url: str


def url_of(typed: str) -> str:
    """The site that a host, or any link into it, names. With no scheme it is https, except on this computer."""
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        scheme = parts.scheme or ("http" if parts.hostname in _THIS_COMPUTER else "https")
        host = parts.netloc.encode("idna").decode()
        is_plain = host.isprintable() and not set(host) & set("@ \\")
        if scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_plain:
            url = f"{scheme}://{site_at(f'{scheme}://{host}')}"
            if httpx2.URL(url).host:
                return url
    except (ValueError, httpx2.InvalidURL):
        pass
    raise Unusable(_("That is not a site's address. Give one such as https://waggle.example.org."))


def usual_home() -> Path:
    return Path(os.environ.get("WAGGLE_HOME") or platformdirs.user_config_path("waggle")).expanduser()


class Keyring:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or Path(os.environ.get("WAGGLE_KEYS") or usual_home() / "keys")

    def path_for(self, url: str) -> Path:
        return self.folder / f"{quote(site_at(url), safe='')}.json"

    def find(self, url: str) -> Kept | None:
        return _read(path) if (path := self.path_for(url)).exists() else None

    def all(self) -> list[Kept]:
        return [_read(path) for path in sorted(self.folder.glob("*.json"))]

    def keep(self, key: PrivateKey, url: str) -> None:
        """It replaces the site's key in one step, and the file is private from its first byte."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        put(self.path_for(url), json.dumps({"format": FORMAT, "url": url, "seed": to_text(key.seed)}))


def _read(path: Path) -> Kept:
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise Unusable(_("Other users of this computer can open %(path)s. Run chmod 600 on it.", path=path))
    try:
        file = json.loads(path.read_bytes())
        if file["format"] == FORMAT:
            return Kept(PrivateKey(from_text(file["seed"], SEED_BYTES)), url_of(file["url"]))
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise Unusable(_("%(path)s is damaged. Delete it, then restore a backup or add this device again.", path=path))
