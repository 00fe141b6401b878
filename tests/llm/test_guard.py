"""Only this file's own loopback services are ever connected to. Other addresses are only classified."""

import asyncio
from ipaddress import ip_address

import pytest

from apps.llm import guard
from apps.llm.addresses import Allowance, is_public
from tests.llm.service import Fails, Says, Service

PRIVATE = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 198.18.0.1 192.0.0.8
224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::10.0.0.1
::ffff:100.64.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1"""


def test_only_the_internet_is_public():
    assert [each for each in PRIVATE.split() if is_public(ip_address(each))] == []
    assert all(is_public(ip_address(each)) for each in ("8.8.8.8", "2606:4700::1", "64:ff9b::8.8.8.8"))


@pytest.mark.parametrize(
    ("listed", "host", "address", "permitted"),
    [
        ("", "localhost", "127.0.0.1", False),
        ("LocalHost:11434", "localhost", "::1", True),
        ("localhost:8080", "localhost", "127.0.0.1", False),
        ("gpu.lan", "gpu.lan", "10.0.5.9", True),
        ("gpu.lan", "other.gpu.lan", "10.0.5.9", False),
        ("gpu.lan, 10.0.5.0/24", "other", "10.0.5.9", True),
        ("10.0.5.0/24", "other", "10.0.6.9", False),
        ("[::1]:11434", "::1", "::1", True),
    ],
)
def test_the_operator_allows_exactly_what_is_listed(listed, host, address, permitted):
    assert Allowance.parse(listed).permits(host, 11434, address) == permitted


def post(url, listed="", most_bytes=10_000):
    async def send():
        async with guard.guarded_client(Allowance.parse(listed), most_bytes=most_bytes) as client:
            return await client.post(url, json={})

    return asyncio.run(send())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_however_it_is_spelled(service, host):
    with pytest.raises(guard.PrivateAddress, match=f":{service.server_port}"):
        post(f"http://{host}:{service.server_port}/")
    assert service.requests == []


def test_the_connection_goes_to_the_address_that_was_checked(service, monkeypatch):
    asked, real = [], guard.socket.getaddrinfo

    def resolve(host, port, *rest, **options):
        asked.append(host)
        return real("127.0.0.1", port, *rest, **options)

    monkeypatch.setattr(guard.socket, "getaddrinfo", resolve)
    service.script = [Says("Hello")]
    assert post(f"http://model.test:{service.server_port}/", service.host).status_code == 200
    assert asked == ["model.test"]
    assert service.requests[0].headers["Host"] == f"model.test:{service.server_port}"


def test_a_redirect_is_not_followed(service):
    with Service() as other:
        service.script = [Fails(307, headers={"Location": other.url})]
        assert post(service.url, f"{service.host},{other.host}").status_code == 307
        assert other.requests == []


def test_a_response_past_the_limit_is_dropped(service):
    service.script = [Says("x" * 20_000)]
    with pytest.raises(guard.TooLarge):
        post(service.url, service.host)
