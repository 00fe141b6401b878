"""The engine's port, served for real, with mock providers behind it."""

import json
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import httpx2
import openai

from apps.client.engine import sources
from apps.client.engine.pool import Pool
from apps.client.engine.sources import Model, Source
from apps.client.engine.web.access import endpoint_key
from apps.client.engine.web.serving import serving
from apps.client.home import Home
from tests.llm.service import KEY, Service

HELLO = [{"role": "user", "content": "Hello"}]
HEAD = {"id": "chatcmpl-1", "created": 1, "model": "theirs"}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1200}


@dataclass
class Answers:
    """A completion that is not streamed."""

    content: str | None = "Hi"
    more: dict = field(default_factory=dict)

    def send(self, handler):
        choice = {"index": 0, "message": {"role": "assistant", "content": self.content} | self.more}
        body = HEAD | {"object": "chat.completion", "choices": [choice | {"finish_reason": "stop"}], "usage": USAGE}
        handler.begin(200, {"Content-Type": "application/json"})
        handler.wfile.write(json.dumps(body).encode())


def delta(finish_reason=None, **said):
    choice = {"index": 0, "delta": said, "finish_reason": finish_reason}
    return HEAD | {"object": "chat.completion.chunk", "choices": [choice]}


class Streams:
    def __init__(self, *chunks):
        self.chunks = chunks

    def send(self, handler):
        handler.begin(200, {"Content-Type": "text/event-stream"})
        for chunk in self.chunks:
            handler.wfile.write(f": a comment\n\ndata: {json.dumps(chunk)}\n\n".encode())


class Stalls(Streams):
    """After its chunks, if it has any, it waits for its caller to hang up."""

    def __init__(self, *chunks):
        super().__init__(*chunks)
        self.was_called, self.was_dropped = threading.Event(), threading.Event()

    def send(self, handler):
        if self.chunks:
            super().send(handler)
        self.was_called.set()
        # A caller that has not read everything hangs up with a reset.
        with suppress(ConnectionResetError):
            handler.rfile.read(1)
        self.was_dropped.set()


def until(is_so):
    deadline = time.monotonic() + 20
    while not (found := is_so()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


class Engine(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.home, self.doing = Home(folder), []
        self.pool = Pool(self.home)
        self.passes = self.enter_context(serving(self.pool, 0, lambda: self.doing))
        self.key, self.address = endpoint_key(self.home), self.passes.address
        self.http = self.enter_context(httpx2.Client(base_url=self.address, trust_env=False, verify=False, timeout=20))
        self.client = openai.OpenAI(
            base_url=f"{self.address}/v1", api_key=self.key, max_retries=0, http_client=self.http
        )

    def lend(self, name, *script, kind="free", models=None, **facts):
        """Of two that are alike, the one that is lent first is asked first."""
        service = self.enter_context(Service())
        service.script += script
        facts = {"protocol": "openai_chat", "address": f"{service.url}/v1", "key": KEY} | facts
        if facts["protocol"] == "anthropic_messages":
            facts["address"] = service.url
        prices = {"price_in": 10, "price_out": 100} if kind == "paid" else {}
        models = models or (Model("m", 32_000, most_tokens=4000, **prices),)
        sources.keep(self.home, Source(name, "other", kind, models=models, **facts))
        return service

    def chat(self, model="auto", messages=HELLO, **more):
        return self.client.chat.completions.create(model=model, messages=messages, **more)

    def lent(self, source):
        return next(each for each in self.pool.lent() if each.source == source)

    def enter(self, token=None):
        given = self.http.post("/enter", data={"token": token or self.passes.token})
        self.http.headers["Waggle-Pass"] = given.json()["pass"]
