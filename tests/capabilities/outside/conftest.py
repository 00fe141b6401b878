"""Whatever the guard does, no name is looked up and no connection is opened, but to a mock that a test has set up."""

import socket
from asyncio.selector_events import BaseSelectorEventLoop
from types import SimpleNamespace

import pytest
from cryptography import x509

from apps.llm.addresses import Allowance
from tests.capabilities.outside.mock import Mock
from tests.certificates import self_signed
from tests.hives.conftest import clock

__all__ = ["clock"]


@pytest.fixture(autouse=True)
def fence(monkeypatch, settings, tmp_path):
    """A name resolves to the next of `answers`, and then to 127.0.0.1. Only what is in `mocks` can be connected to."""
    settings.VAULT_FILE = tmp_path / "vault.key"
    fence = SimpleNamespace(answers=[], mocks=set(), asked=[], strays=[])
    real_lookup, real_connect = socket.getaddrinfo, BaseSelectorEventLoop.sock_connect

    def look_up(host, port, *_rest, **_options):
        if host != "127.0.0.1":
            fence.asked.append(host)
            host = fence.answers.pop(0) if fence.answers else "127.0.0.1"
        if host is None:
            raise socket.gaierror
        return real_lookup(host, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)

    async def connect(loop, sock, address):
        if address[:2] not in fence.mocks:
            fence.strays.append(address)
            raise ConnectionRefusedError
        return await real_connect(loop, sock, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(BaseSelectorEventLoop, "sock_connect", connect)
    yield fence
    assert fence.strays == []


@pytest.fixture(scope="package")
def certificate(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("tls"), x509.DNSName("api.test"))


@pytest.fixture(scope="package")
def _listening(certificate):
    """One for all, so that the app which names its port is checked once."""
    with Mock(certificate[1]) as running:
        yield running


@pytest.fixture
def mock(_listening, certificate, fence, monkeypatch, settings):
    """It speaks https as api.test, and the operator has allowed its address."""
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate[0]))
    settings.SERVICE_HOSTS = Allowance.parse("127.0.0.1")
    fence.mocks.add(_listening.server_address)
    _listening.requests, _listening.script, _listening.host = [], [], f"api.test:{_listening.server_port}"
    return _listening
