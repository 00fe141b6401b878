import pytest
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from tests.accounts.people import MAIL


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://mail.example.org", ("mail.example.org", 25, False, False)),
        ("smtp+tls://mail.example.org/", ("mail.example.org", 587, True, False)),
        ("smtps://[::1]", ("::1", 465, False, True)),
        ("smtps://me:pw@mail.example.org:2465", ("mail.example.org", 2465, False, True)),
    ],
)
def test_the_url_chooses_server_and_encryption(configure, settings, url, expected):
    configure(**MAIL | {"WAGGLE_EMAIL_URL": url})
    assert expected == (settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL)
    assert settings.HAS_MAIL


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WAGGLE_EMAIL_URL", "http://me:hunter2@host"),
        ("WAGGLE_EMAIL_URL", "smtp://me:hunter2@"),
        ("WAGGLE_EMAIL_URL", "smtp://me:hunter2/x@host"),
        ("WAGGLE_EMAIL_URL", "smtp://me:25#hunter2@host"),
        ("WAGGLE_EMAIL_URL", "smtp://me:hunter2@host:99999"),
        ("WAGGLE_EMAIL_URL", "smtp://me:hunter2@[host"),
        ("WAGGLE_EMAIL_URL", "smtp://me:hunter2@mail.example.org"),
        ("WAGGLE_EMAIL_FROM", ""),
        ("WAGGLE_EMAIL_FROM", "a@example.org\nBcc: b@example.org"),
        ("WAGGLE_SIGN_UP", "no"),
        ("WAGGLE_GITHUB_SECRET", "hunter2"),
    ],
)
def test_a_bad_value_is_named_and_never_repeated(configure, name, value):
    with pytest.raises(ImproperlyConfigured, match=name) as refusal:
        configure(**MAIL | {name: value})
    assert "hunter2" not in f"{refusal.value} {refusal.value.__context__}"


@pytest.mark.parametrize("environment", [{}, MAIL], ids=["no mail", "mail"])
def test_allauth_accepts_both_kinds_of_site(configure, environment):
    configure(**environment)
    assert checks.run_checks() == []
