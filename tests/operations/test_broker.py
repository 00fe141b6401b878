"""Celery reads REDIS_URL through kombu, and the cache and the channel layer read it through redis-py."""

import os
import subprocess
import sys
from ipaddress import ip_address

import pytest
import redis
from cryptography import x509
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection

from config import environment
from tests.certificates import self_signed
from tests.server import ROOT
from tests.services import Redis, free_port


class SecureRedis(Redis):
    def __init__(self):
        super().__init__()
        self.certificate = str(self_signed(self.folder, x509.IPAddress(ip_address("127.0.0.1")))[0])
        self.secure_port = free_port()
        self.secure_url = f"rediss://127.0.0.1:{self.secure_port}/0"

    def command(self):
        files = ["--tls-cert-file", self.certificate, "--tls-key-file", self.certificate]
        return [*super().command(), "--tls-port", str(self.secure_port), "--tls-auth-clients", "no", *files]


def with_celery(code, folder, **variables):
    variables = os.environ | {"WAGGLE_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "config.settings"} | variables
    words = [sys.executable, "-c", f"from config.celery import app; {code}"]
    return subprocess.run(words, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.mark.slow
def test_the_broker_verifies_the_certificate_of_redis(tmp_path):
    connect = "app.connection_for_write().ensure_connection(max_retries=0)"
    with SecureRedis() as service:
        url = service.start().secure_url
        assert "CERTIFICATE_VERIFY_FAILED" in with_celery(connect, tmp_path, REDIS_URL=url).stderr
        trusted = with_celery(connect, tmp_path, REDIS_URL=f"{url}?ssl_ca_certs={service.certificate}")
        assert (trusted.returncode, trusted.stderr) == (0, "")


@pytest.mark.slow
def test_another_projects_celery_variables_are_ignored(tmp_path):
    names = ["CELERY_BROKER_URL", "CELERY_BROKER_READ_URL", "CELERY_BROKER_WRITE_URL", "CELERY_RESULT_BACKEND"]
    show = "print(app.conf.broker_read_url, app.conf.broker_write_url, app.conf.result_backend)"
    shown = with_celery(show, tmp_path, REDIS_URL="", **dict.fromkeys(names, "memory://another/"))
    assert shown.stdout.split() == ["memory://localhost/", "memory://localhost/", "None"]


def test_both_libraries_read_a_password_with_a_semicolon(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "redis://:a;b@redis.example/1")
    url = environment.redis_url()
    assert Connection(url).password == redis.ConnectionPool.from_url(url).connection_kwargs["password"] == "a;b"


@pytest.mark.parametrize("url", ["redis://redis.example?db=1", "rediss://redis.example/0?ssl_ca_certs=a&protocol=2"])
def test_an_option_that_would_crash_the_worker_is_refused(monkeypatch, url):
    with pytest.raises(TypeError):
        Connection(url)
    monkeypatch.setenv("REDIS_URL", url)
    with pytest.raises(ImproperlyConfigured, match="REDIS_URL"):
        environment.redis_url()
