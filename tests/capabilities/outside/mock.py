"""An outside service on loopback, and Stripe's way of signing."""

import hmac
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    target: str
    headers: object
    body: bytes


def says(body, status=200, **headers):
    return status, body if isinstance(body, bytes) else json.dumps(body).encode(), headers


def moved(status, to):
    return says(b"", status, Location=to)


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(request := Request(self.command, self.path, self.headers, body))
        answer = self.server.script.pop(0) if self.server.script else self.server.usual
        if (answer := answer(request) if callable(answer) else answer) is None:
            return
        status, body, headers = answer
        with suppress(OSError):
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _answer

    def log_message(self, *_line):
        pass


class Mock(ThreadingHTTPServer):
    """Each entry of `script` is an answer, None to hang up, or a function of the request that gives either."""

    def __init__(self, tls=None, address=("127.0.0.1", 0)):
        super().__init__(address, _Handler)
        self.requests, self.script, self.usual = [], [], says({"text": "Hello"})
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()


def as_stripe_signs(secret, body, seconds):
    mac = hmac.new(secret.encode(), f"{seconds}.".encode() + body, "sha256")
    return {"Stripe-Signature": f"t={seconds},v1={mac.hexdigest()}"}
