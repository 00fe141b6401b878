"""Everything that a key signs. Each purpose has its own name, so no signature serves for another."""

import hashlib
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from apps.signing.keys import SIGNATURE_BYTES, Statement, from_text, to_text

AUTHORIZATION = "Waggle-Key"
_CREDENTIALS = re.compile(r"key=([0-9a-f]{64}), *time=([0-9]{1,14}), *nonce=([0-9a-f]{32}), *signature=(\S+)")
_SIGNED = re.compile(r"([0-9a-f]{64})\.(\S+)")


def site_at(url: str) -> str:
    """The host, with its port unless that is the scheme's own: a browser's `location.host`."""
    parts = urlsplit(url)
    return parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")


def text_hash(text: str) -> str:
    """A browser's form changes line ends, so they all count as one kind."""
    return hashlib.sha256(text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="surrogatepass")).hexdigest()


def registration(site: str) -> Statement:
    """Shows that whoever offers a public key holds its seed."""
    return Statement("registration", site, {})


def request(site: str, *, method: str, path: str, query: str, body: bytes, time: int, nonce: str) -> Statement:
    """`path` is decoded, since proxies may escape it differently. `query` is as sent. `time` is in milliseconds."""
    facts = {"method": method, "path": path, "query": query, "body": hashlib.sha256(body).hexdigest()}
    return Statement("request", site, facts | {"time": time, "nonce": nonce})


def answer(site: str, *, project: str, card: str, text: str, model: str) -> Statement:
    """`card` and `text` are each a `text_hash`. The signer hashes the card that they read, and takes nobody's word."""
    return Statement("answer", site, {"project": project, "card": card, "text": text, "model": model})


def verdict(site: str, *, project: str, seat: str, commitment: str) -> Statement:
    """`seat` is its token. The commitment binds the verdict, so one signature serves for the reveal too."""
    return Statement("verdict", site, {"project": project, "seat": seat, "commitment": commitment})


def receipt(site: str, *, project: str, **facts: str | int) -> Statement:
    """`facts` are the fields of `apps.audit.works.Receipt`."""
    return Statement("receipt", site, {"project": project, **facts})


class Signed(NamedTuple):
    """A signature and its key's id, as one field of a form or a body."""

    key: str
    signature: bytes

    def __str__(self) -> str:
        return f"{self.key}.{to_text(self.signature)}"

    @classmethod
    def parse(cls, text: str) -> "Signed":
        if not (found := _SIGNED.fullmatch(text)):
            raise ValueError("not a key's id and a signature")
        return cls(found[1], from_text(found[2], SIGNATURE_BYTES))


class Credentials(NamedTuple):
    """What follows the scheme in a signed request's Authorization header."""

    key: str
    time: int
    nonce: str
    signature: bytes

    def __str__(self) -> str:
        return f"key={self.key}, time={self.time}, nonce={self.nonce}, signature={to_text(self.signature)}"

    @classmethod
    def parse(cls, text: str) -> "Credentials":
        if not (found := _CREDENTIALS.fullmatch(text)):
            raise ValueError("not a key, a time, a nonce and a signature")
        return cls(found[1], int(found[2]), found[3], from_text(found[4], SIGNATURE_BYTES))
