"""Calls a site's API as a contributor. `Signer` alone also fits an asynchronous httpx2 client."""

import re
import secrets
import time
from collections.abc import Generator, Iterator, Mapping
from typing import Any, Self

import httpx2

from apps.signing import statements
from apps.signing.keys import PrivateKey, to_text
from apps.signing.statements import AUTHORIZATION, Credentials, Signed, site_at, text_hash
from apps.wording import _, system_language

LONGEST_REPLY = 16_000_000
"""In bytes. A guard's job is the longest that Waggle gives."""

_SERVERS_TIME = re.compile(AUTHORIZATION + r" time=([0-9]{1,14})")
_CODE = re.compile(r"[A-Z2-9]{4}-[A-Z2-9]{4}")
_GUEST_CODE = re.compile(r"[A-Z2-9]{4}-[A-Z2-9]{4}-[A-Z2-9]{4}")


class Failure(Exception):
    """The text is for a person. `code` is the API's, or `unreachable`, or `not_waggle`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def _now() -> int:
    return time.time_ns() // 1_000_000


class _Overlong(Exception):
    """Its argument is the reply's status."""


class _Bounded(httpx2.SyncByteStream):
    def __init__(self, stream: httpx2.SyncByteStream, status: int) -> None:
        self._stream, self._status = stream, status

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            if (size := size + len(chunk)) > LONGEST_REPLY:
                raise _Overlong(self._status)
            yield chunk

    def close(self) -> None:
        self._stream.close()


def _bound(response: httpx2.Response) -> None:
    """Before any of it is read. None is asked for in a compressed form, which could unpack to any size."""
    if response.headers.get("Content-Encoding", "identity") != "identity":
        raise _Overlong(response.status_code)
    assert isinstance(response.stream, httpx2.SyncByteStream)
    response.stream = _Bounded(response.stream, response.status_code)


class Signer(httpx2.Auth):
    """Signs each request. Told that its clock is wrong, it goes by the server's from then on, and sends it again."""

    requires_request_body = True

    def __init__(self, key: PrivateKey, site: str = "") -> None:
        """`site` is the name that it goes by, if that is not the address that is called."""
        self._key, self._site, self._correction = key, site, 0

    def authorization(self, request: httpx2.Request) -> str:
        url, at, nonce = request.url, _now() + self._correction, secrets.token_hex(16)
        asked = {"method": request.method, "path": url.path, "query": url.query.decode()}
        site = self._site or site_at(str(url))
        statement = statements.request(site, **asked, body=request.content, time=at, nonce=nonce)
        return f"{AUTHORIZATION} {Credentials(self._key.id, at, nonce, self._key.sign(statement))}"

    def auth_flow(self, request: httpx2.Request) -> Generator[httpx2.Request, httpx2.Response, None]:
        request.headers["Authorization"] = self.authorization(request)
        response = yield request
        if response.status_code == 401 and (told := _SERVERS_TIME.search(response.headers.get("WWW-Authenticate", ""))):
            self._correction = int(told[1]) - _now()
            request.headers["Authorization"] = self.authorization(request)
            yield request


class Client:
    """Several threads may share one. `options` are those of `httpx2.Client`."""

    def __init__(self, key: PrivateKey, url: str, **options: Any) -> None:
        self.key, self.url, self.site = key, url, site_at(url)
        self._signer = Signer(key, self.site)
        usual: dict[str, Any] = {"base_url": f"{url}/api/v1/", "timeout": 30}
        headers = {"Accept-Language": system_language(), "Accept-Encoding": "identity"} | options.pop("headers", {})
        self._http = httpx2.Client(**usual | options, headers=headers, event_hooks={"response": [_bound]})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """The answer's JSON, or None if it has none. `path` follows /api/v1/. Raises Failure."""
        return self._send(method, path, body, self._signer)

    def call_unsigned(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """As a visitor, whether or not the site knows the key."""
        return self._send(method, path, body, None)

    def whose(self) -> tuple[str, str]:
        """The names of this device and of its person."""
        match self.call("GET", "me/device/"):
            case {"name": str(device), "person": {"name": str(person)}}:
                return device, person
        raise self._not_waggle(200)

    def ask_to_be_added(self, name: str) -> dict[str, str]:
        """Gives the `code` that the person must type at `link`. Until they have, calls fail with `key_waiting`.

        The site chooses neither the link nor any words, or it could pass off a code of its own for another site.
        """
        match self._send("POST", "pairings/", self._offer(name), None):
            case {"code": str(code)} if _CODE.fullmatch(code):
                return {"code": code, "link": f"{self.url}/accounts/devices/add/"}
        raise self._not_waggle(200)

    def start_as_guest(self, name: str) -> str:
        """Registers this key with no account, and gives the guest's made-up name. `name` is the device's."""
        match self._send("POST", "guests/", self._offer(name), None):
            case {"name": str(guest)}:
                return guest
        raise self._not_waggle(200)

    def ask_for_account(self) -> dict[str, str]:
        """For a guest. Whoever types the `code` at `link` goes on as this guest, and can sign up to keep their work."""
        match self.call("POST", "me/guest/code/"):
            case {"code": str(code)} if _GUEST_CODE.fullmatch(code):
                return {"code": code, "link": f"{self.url}/guest/"}
        raise self._not_waggle(200)

    def hand_in(self, slug: str, card: Mapping[str, Any], text: str, model: str = "") -> Any:
        """Signs an answer to a card, as the API gave it, and sends it."""
        hashes, model = {"card": text_hash(card["text"]), "text": text_hash(text)}, model.strip()
        signature = self.key.sign(statements.answer(self.site, project=card["project"], model=model, **hashes))
        body = {"card": card["id"], "text": text, "model": model, "signature": str(Signed(self.key.id, signature))}
        return self.call("POST", f"projects/{slug}/answers/", body)

    def _offer(self, name: str) -> dict[str, str]:
        proof = self.key.sign(statements.registration(self.site))
        return {"name": name, "public_key": to_text(self.key.public.raw), "proof": to_text(proof)}

    def _send(self, method: str, path: str, body: Mapping[str, Any] | None, signer: Signer | None) -> Any:
        try:
            response = self._http.request(method, path, json=body, auth=signer)
        except httpx2.RequestError as error:
            cause = str(error).removesuffix(".")
            message = _("%(site)s cannot be reached: %(error)s. Check the address.", site=self.url, error=cause)
            raise Failure("unreachable", message) from error
        except _Overlong as overlong:
            raise self._not_waggle(*overlong.args) from None
        if response.status_code == 204:
            return None
        try:
            said = response.json()
            if response.is_success:
                return said
            raise Failure(said["code"], said["message"])
        except (ValueError, TypeError, KeyError, RecursionError):
            raise self._not_waggle(response.status_code) from None

    def _not_waggle(self, status: int) -> Failure:
        message = _(
            "%(site)s did not answer as Waggle does (status %(status)s). Check the address, or try again later.",
            site=self.url,
            status=status,
        )
        return Failure("not_waggle", message)
