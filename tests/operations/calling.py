"""Calls an entrance in this process, as Daphne would. The addresses are only text: nothing is connected to."""

import asyncio
from types import SimpleNamespace


def scope_of(path, peer="127.0.0.1", kind="http", **headers):
    named = {"host": "localhost"} | {name.replace("_", "-"): value for name, value in headers.items()}
    path, _, query = path.partition("?")
    return {
        "type": kind,
        "path": path,
        "query_string": query.encode(),
        "client": [peer, 40000],
        "headers": [(name.encode(), value.encode("latin-1")) for name, value in named.items()],
    } | ({"method": "GET", "scheme": "http"} if kind == "http" else {})


class Call:
    """Stays open until `leave`."""

    def __init__(self, entrance, scope):
        self.heard, self.said = asyncio.Queue(), asyncio.Queue()
        self.heard.put_nowait({"type": "http.request" if scope["type"] == "http" else "websocket.connect"})
        self.kind = scope["type"]
        self.task = asyncio.create_task(entrance(scope, self.heard.get, self.said.put))

    async def next(self):
        return await asyncio.wait_for(self.said.get(), 30)

    async def is_accepted(self):
        return (await self.next())["type"] == "websocket.accept"

    async def leave(self):
        self.heard.put_nowait({"type": f"{self.kind}.disconnect", "code": 1000})
        await self.task


async def fetch(entrance, scope):
    call = Call(entrance, scope)
    await call.task
    start, *parts = [call.said.get_nowait() for _each in range(call.said.qsize())]
    return SimpleNamespace(
        status=start["status"],
        headers={name.decode().lower(): value.decode() for name, value in start["headers"]},
        text=b"".join(part.get("body", b"") for part in parts).decode(),
    )


def get(entrance, path, peer="127.0.0.1", **headers):
    return asyncio.run(fetch(entrance, scope_of(path, peer, **headers)))


def connects(entrance, path="/socket/", peer="127.0.0.1", **headers):
    async def attempt():
        call = Call(entrance, scope_of(path, peer, "websocket", **headers))
        accepted = await call.is_accepted()
        await call.leave()
        return accepted

    return asyncio.run(attempt())
