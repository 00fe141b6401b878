"""The stage's templates, in a process that has no settings, apps or database."""

from functools import cache
from pathlib import Path
from typing import Any

import django
from django.conf import settings
from django.template import Context, Engine

from apps.wording import LOCALE, system_language

_TEMPLATES = Path(__file__).parents[3] / "templates"


@cache
def engine() -> Engine:
    """Call it once before any thread renders."""
    if not settings.configured:
        settings.configure(LANGUAGE_CODE=system_language(), LOCALE_PATHS=[LOCALE], LOGGING_CONFIG=None)
        django.setup()
    return Engine([str(_TEMPLATES)], libraries={name: f"django.templatetags.{name}" for name in ("i18n", "l10n")})


def render(name: str, context: dict[str, Any]) -> bytes:
    return engine().get_template(f"stage/control/{name}.html").render(Context(context)).encode(errors="replace")
