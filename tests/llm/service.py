"""A model service on loopback that speaks both protocols, and does what its script says."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-live-Zq81Xw72Vu63Ts54"


@dataclass
class Says:
    """With no `ending` the stream breaks off. With `hold`, it waits for that event after its first half."""

    text: str
    ending: str | None = "usual"
    usage: tuple | None = (1000, 200)
    error: dict | None = None
    hold: threading.Event | None = None

    def openai(self, halves):
        for half in halves:
            yield None, {"choices": [{"index": 0, "delta": {"content": half}, "finish_reason": None}]}
        if self.error:
            yield None, {"error": self.error}
        elif self.ending:
            reason = "stop" if self.ending == "usual" else self.ending
            yield None, {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}
            if self.usage:
                counts = dict(zip(("prompt_tokens", "completion_tokens"), self.usage, strict=True))
                yield None, {"choices": [], "usage": counts}

    def anthropic(self, halves):
        tokens_in, tokens_out = self.usage or (0, 0)
        yield "message_start", {"message": {"content": [], "usage": {"input_tokens": tokens_in, "output_tokens": 1}}}
        for half in halves:
            yield "content_block_delta", {"index": 0, "delta": {"type": "text_delta", "text": half}}
        if self.error:
            yield "error", {"error": self.error}
        elif self.ending:
            reason = "end_turn" if self.ending == "usual" else self.ending
            yield "message_delta", {"delta": {"stop_reason": reason}, "usage": {"output_tokens": tokens_out}}
            yield "message_stop", {}

    def send(self, handler):
        handler.begin(200, {"Content-Type": "text/event-stream"})
        speak = self.anthropic if handler.path.endswith("/messages") else self.openai
        for name, data in speak(self._halves()):
            event = f"event: {name}\ndata: {json.dumps(data | {'type': name})}" if name else f"data: {json.dumps(data)}"
            handler.wfile.write(f"{event}\n\n".encode())

    def _halves(self):
        yield self.text[: len(self.text) // 2]
        if self.hold:
            self.hold.wait(60)
        yield self.text[len(self.text) // 2 :]


@dataclass
class Fails:
    status: int
    error: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)

    def send(self, handler):
        handler.begin(self.status, {"Content-Type": "application/json"} | self.headers)
        handler.wfile.write(json.dumps({"type": "error", "error": self.error}).encode())


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        step = self.server.script.pop(0)
        with suppress(ConnectionError):
            step.send(self)

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_words):
        pass


class Service(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests = [], []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()
