import os
import runpy
import subprocess
import sys

import click
import pytest
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured

from apps.cli.startup import check_exposure
from tests.server import ROOT


@pytest.fixture
def settings_with(monkeypatch):
    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(ROOT / "config/settings/hosting.py")

    return load


def test_the_deployment_check_is_clean_on_a_public_address(tmp_path):
    words = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    variables = os.environ | {"WAGGLE_DATA": str(tmp_path), "WAGGLE_URL": "https://waggle.example"}
    variables["DJANGO_SETTINGS_MODULE"] = "config.settings"
    checked = subprocess.run(words, cwd=ROOT, env=variables, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert "no issues (1 silenced)" in checked.stdout


def test_only_consent_to_preloading_is_left_to_the_operator(settings_with):
    assert settings_with(WAGGLE_URL="https://waggle.example")["SILENCED_SYSTEM_CHECKS"] == ["security.W021"]


@pytest.mark.parametrize(
    ("given", "origin", "host"),
    [
        (" HTTPS://Waggle.Example:443/ ", "https://waggle.example", "waggle.example"),
        ("https://waggle.example:8443", "https://waggle.example:8443", "waggle.example"),
        ("https://bücher.example", "https://xn--bcher-kva.example", "xn--bcher-kva.example"),
        ("http://[fd00::1]:8000", "http://[fd00::1]:8000", "[fd00::1]"),
    ],
)
def test_the_address_is_spelled_as_a_browser_spells_it(settings_with, given, origin, host):
    found = settings_with(WAGGLE_URL=given)
    assert (found["PUBLIC_URL"], found["ALLOWED_HOSTS"][-1]) == (origin, host)


@pytest.mark.parametrize("address", ["", "http://attic.local:8000"])
def test_plain_http_keeps_working(settings_with, address):
    found = settings_with(WAGGLE_URL=address)
    assert not any(found[name] for name in ("SECURE_SSL_REDIRECT", "SESSION_COOKIE_SECURE", "COOKIE_PREFIX"))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[
            ("WAGGLE_URL", each)
            for each in (
                "waggle.example",
                "https://waggle.example/waggle",
                "https://me:pw@waggle.example",
                "https://*",
                "https://.example",
                "https://a..example",
                "https://waggle.example:99999",
            )
        ],
        ("WAGGLE_PROXIES", "0.0.0.0/0"),
        ("WAGGLE_PROXIES", "caddy"),
        ("WAGGLE_BUDGET_REQUESTS", "0"),
        ("WAGGLE_BUDGET_OPEN", "9" * 5000),
        ("WAGGLE_METRICS_TOKEN", "short"),
        ("WAGGLE_LOG_FORMAT", "xml"),
        ("WAGGLE_STUN_URLS", "voice.example"),
        ("WAGGLE_TURN_URLS", "turn:voice.example:99999"),
        ("WAGGLE_TURN_URLS", "turn:voice.example"),
    ],
    ids=lambda each: each[:40],
)
def test_a_wrong_setting_is_named(settings_with, name, value):
    with pytest.raises(ImproperlyConfigured, match=name):
        settings_with(**{name: value})


def test_a_count_of_failed_tries_outlasts_a_flood_of_others():
    cache.set("tries", 5)
    cache.set_many(dict.fromkeys(map(str, range(2000)), 1))
    assert cache.get("tries") == 5
    cache.clear()


def test_plain_http_beyond_this_computer_is_never_silent(settings, caplog):
    check_exposure("127.0.0.1")
    assert not caplog.records
    with pytest.raises(click.ClickException, match="WAGGLE_URL"):
        check_exposure("2a00::1")
    check_exposure("192.168.1.20")
    settings.PUBLIC_URL = "http://waggle.example"
    check_exposure("2a00::1")
    assert caplog.text.count("plain HTTP") == 2
