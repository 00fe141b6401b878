"""An HTTP client for addresses that tenants choose.

- A name is resolved once, and the connection goes to the very address that was checked. TLS still verifies the name.
- It follows no redirect, and takes no proxy or credentials from the environment.
- A response has a limit on its size, and is never decompressed.
"""

import asyncio
import socket
from collections.abc import AsyncIterator

import httpx2

from apps.llm.addresses import Allowance, entry_for


class PrivateAddress(Exception):
    """Its text is the entry by which an operator would allow it."""


class TooLarge(Exception):
    pass


def guarded_client(allowance: Allowance, *, most_bytes: int) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=_Guard(allowance, most_bytes), trust_env=False, follow_redirects=False)


async def _resolve(host: str, port: int) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise httpx2.ConnectError(str(error)) from error
    return list(dict.fromkeys(str(place[0]) for *_kind, place in found))


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, response: httpx2.Response, most_bytes: int) -> None:
        self._response, self._left = response, most_bytes

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._response.aiter_raw():
            self._left -= len(chunk)
            if self._left < 0:
                raise TooLarge
            yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


class _Guard(httpx2.AsyncHTTPTransport):
    def __init__(self, allowance: Allowance, most_bytes: int) -> None:
        # The pool knows connections by address, so it would reuse one that was verified for another name.
        super().__init__(limits=httpx2.Limits(max_keepalive_connections=0))
        self._allowance, self._most_bytes = allowance, most_bytes

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        host, port = request.url.raw_host.decode(), request.url.port or (443 if request.url.scheme == "https" else 80)
        permitted = [each for each in await _resolve(host, port) if self._allowance.permits(host, port, each)]
        if not permitted:
            raise PrivateAddress(entry_for(host, port))
        for address in permitted[:-1]:
            try:
                return await self._send(request, host, address)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await self._send(request, host, permitted[-1])

    async def _send(self, request: httpx2.Request, host: str, address: str) -> httpx2.Response:
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, "sni_hostname": host},
        )
        pinned.headers["Accept-Encoding"] = "identity"
        response = await super().handle_async_request(pinned)
        response.headers.pop("Content-Encoding", None)
        body = _Limited(response, self._most_bytes)
        return httpx2.Response(response.status_code, headers=response.headers, stream=body)
