"""One request to a service, through the address guard.

A redirect is followed only on the service's own origin. Each hop is a new connection, so the guard checks it afresh.
"""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

import httpx2

from apps.formats.files import Json
from apps.llm.addresses import Allowance
from apps.llm.guard import guarded_client
from apps.outside.secrecy import add_key

MOST_BYTES = 2_000_000
LONGEST_SECONDS = 20.0
_CONNECT_SECONDS = 5
_MOST_REDIRECTS = 3
_KEEP_THE_METHOD = (307, 308)


class Astray(Exception):
    """A redirect was not followed. Its text is the host that it named."""


class Reply(NamedTuple):
    status: int
    body: bytes
    encoding: str


@dataclass
class Exchange:
    method: str
    url: httpx2.URL
    headers: httpx2.Headers
    body: bytes | None
    wants_body: bool
    way: Json
    key: str = field(repr=False)
    was_answered: bool = False
    """Then a failure to connect does not mean that nothing was done."""

    def run(self, allowance: Allowance) -> Reply:
        return asyncio.run(asyncio.wait_for(self._run(allowance), LONGEST_SECONDS))

    async def _run(self, allowance: Allowance) -> Reply:
        async with guarded_client(allowance, most_bytes=MOST_BYTES) as client:
            client.timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
            for _hop in range(_MOST_REDIRECTS + 1):
                request = client.build_request(self.method, self.url, headers=self.headers, content=self.body)
                add_key(request, self.way, self.key)
                response = await client.send(request, stream=True)
                self.was_answered = True
                try:
                    if not response.has_redirect_location:
                        body = await response.aread() if self.wants_body and response.is_success else b""
                        return Reply(response.status_code, body, response.encoding or "utf-8")
                finally:
                    await response.aclose()
                self._turn_to(self.url.join(response.headers["Location"]), response.status_code)
        raise Astray(self.url.host)

    def _turn_to(self, url: httpx2.URL, status: int) -> None:
        if (url.scheme, url.netloc, url.userinfo) != (self.url.scheme, self.url.netloc, b""):
            raise Astray(f"{url.scheme}://{url.netloc.decode()}")
        self.url = url
        if status == httpx2.codes.SEE_OTHER or (self.method == "POST" and status not in _KEEP_THE_METHOD):
            self.method, self.body = "GET", None
            self.headers.pop("Content-Type", None)
