"""Stand-ins on loopback for a mail server and for GitHub."""

import base64
import email
import email.policy
import hashlib
import json
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit


class _Listening(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()


class MailServer(_Listening):
    """With a TLS context it offers STARTTLS, or speaks TLS `at_once`."""

    refusal = "451 not now"

    def __init__(self, tls=None, at_once=False):
        super().__init__(_Smtp)
        self.tls, self.at_once, self.refuses = tls, at_once, False
        self.messages, self.logins = [], []


class _Smtp(socketserver.StreamRequestHandler):
    secure = False

    def say(self, line):
        self.wfile.write(f"{line}\r\n".encode())

    def start_tls(self):
        self.request, self.secure = self.server.tls.wrap_socket(self.request, server_side=True), True
        self.setup()

    def handle(self):
        try:
            if self.server.at_once:
                self.start_tls()
            self.say("220 ready")
            while words := self.rfile.readline().decode().split():
                self.answer(words[0].upper(), words[-1])
        except OSError:
            pass  # A client that distrusts the certificate hangs up.
        finally:
            self.request.close()

    def answer(self, verb, last):
        if verb == "EHLO":
            self.say("250-hello\r\n250-STARTTLS\r\n250 AUTH PLAIN")
        elif verb == "STARTTLS":
            self.say("220 go on")
            self.start_tls()
        elif verb == "AUTH":
            self.server.logins.append((*base64.b64decode(last).decode().split("\0")[1:], self.secure))
            self.say("235 welcome")
        elif verb == "DATA":
            self.say("354 go on")
            text = b"".join(iter(self.rfile.readline, b".\r\n"))
            self.server.messages.append(email.message_from_bytes(text, policy=email.policy.default))
            self.say("250 taken")
        else:
            self.say(self.server.refusal if self.server.refuses and verb == "RCPT" else "250 fine")


class GitHub(_Listening):
    """Whoever arrives is signed in as `profile`, and has already agreed."""

    def __init__(self):
        super().__init__(_OAuth)
        self.url, self.challenge, self.is_broken = f"http://127.0.0.1:{self.port}", None, False
        self.profile = {"id": 7, "login": "octo", "name": "Octo Cat", "email": "public@example.org"}
        self.addresses = [
            {"email": "octo@example.org", "primary": True, "verified": True},
            {"email": "other@example.org", "primary": False, "verified": False},
        ]

    def agree(self, url):
        """Where GitHub sends the browser that opens this address."""
        asked = dict(parse_qsl(urlsplit(url).query))
        self.challenge = asked["code_challenge"]
        return f"{asked['redirect_uri']}?{urlencode({'code': 'granted', 'state': asked['state']})}"


class _OAuth(BaseHTTPRequestHandler):
    def log_message(self, *_words):
        pass

    def reply(self, status, body=None, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        if self.path.startswith("/login/oauth/authorize"):
            self.reply(302, Location=self.server.agree(self.path))
        elif self.headers["Authorization"] == "token opens-github":
            self.reply(200, self.server.addresses if self.path.endswith("/emails") else self.server.profile)
        else:
            self.reply(401)

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).decode().rstrip("=")
        if self.server.is_broken:
            self.reply(502)
        elif (sent["code"], sent["client_secret"], proof) == ("granted", "hush", self.server.challenge):
            self.reply(200, {"access_token": "opens-github"})
        else:
            self.reply(200, {"error": "bad_verification_code"})
