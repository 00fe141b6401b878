import runpy

import pytest

from tests.accounts.people import MAIL


@pytest.fixture
def configure(settings, monkeypatch):
    """Applies the settings that these environment variables give."""

    def apply(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        for name, value in runpy.run_path(str(settings.BASE_DIR / "config/settings/accounts.py")).items():
            if name.isupper() and value != getattr(settings, name, None):
                setattr(settings, name, value)

    return apply


@pytest.fixture
def mail(configure, settings, mailoutbox):
    """A site with a mail server, and what it has sent."""
    configure(**MAIL)
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    return mailoutbox
