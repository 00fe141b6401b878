"""The real client and signer, with Django's test client in place of the network."""

import json

import httpx2
from django.test import Client as Browser

from apps.identity.devices import register_key
from apps.signing.client import Client, Signer
from apps.signing.keys import PrivateKey

URL = "http://testserver"
# A new one would load the middleware again.
_BROWSER = Browser(enforce_csrf_checks=True)


def deliver(request):
    headers = {name: request.headers[name] for name in ("Authorization", "Host") if name in request.headers}
    path = request.url.raw_path.decode()
    _BROWSER.cookies.clear()
    return _BROWSER.generic(request.method, path, request.content, "application/json", headers=headers)


def _answer(request):
    response = deliver(request)
    return httpx2.Response(response.status_code, headers=dict(response.headers), content=response.content)


TRANSPORT = httpx2.MockTransport(_answer)


class Device(Client):
    """With no person, its key is not registered."""

    def __init__(self, person=None):
        super().__init__(PrivateKey.generate(), URL, transport=TRANSPORT)
        if person:
            register_key(person, self.key.public, name="Laptop")

    def signed(self, method, path, body=None, url=URL):
        request = httpx2.Request(method, url + path, content=b"" if body is None else json.dumps(body).encode())
        request.headers["Authorization"] = Signer(self.key).authorization(request)
        return request

    def send(self, method, path, body=None):
        return deliver(self.signed(method, path, body))
