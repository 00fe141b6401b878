"""The messages of installed packages that Waggle's pages, mails and API show, and what those packages translate."""

import gettext
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import django
from django.apps import apps

from tests.languages.messages import Marked, Message, in_python, in_template

_PACKAGES = Path(django.__file__).parents[1]
_SHOWN = (
    *(
        f"allauth/{app}/{name}.py"
        for app in ("account", "mfa", "socialaccount")
        for name in ("adapter", "*forms", "views")
    ),
    "allauth/account/fields.py",
    "allauth/account/internal/flows/*.py",
    "allauth/mfa/models.py",
    "allauth/mfa/*/forms.py",
    *(f"allauth/templates/{folder}/**/*.*" for folder in ("account", "mfa", "socialaccount")),
    "allauth/templates/allauth/elements/*.html",
    "django/contrib/admin/templates/admin/*.html",
    "django/contrib/admin/filters.py",
    "django/contrib/admin/views/main.py",
    "django/contrib/auth/password_validation.py",
    "django/contrib/auth/validators.py",
    "django/contrib/humanize/templatetags/humanize.py",
    "django/core/paginator.py",
    "django/core/validators.py",
    *(f"django/forms/{name}.py" for name in ("fields", "models", "widgets")),
    "django/utils/timesince.py",
    "django/views/csrf.py",
    *(f"rest_framework/{name}.py" for name in ("exceptions", "fields", "pagination", "serializers")),
)
# Features that Waggle leaves off.
_UNUSED = ("phone", "login_code", "password_reset_code")


@cache
def shown_by_libraries() -> list[Marked]:
    def read(path: Path) -> Iterator[Message]:
        source = path.read_text(encoding="utf-8")
        return (message for _name, message in in_python(source)) if path.suffix == ".py" else in_template(source)

    paths = [path for pattern in _SHOWN for path in sorted(_PACKAGES.glob(pattern))]
    return [
        Marked("django", message, path.relative_to(_PACKAGES).as_posix())
        for path in paths
        for message in (() if any(word in path.name for word in _UNUSED) else read(path))
        if "phone" not in message.id.lower()
    ]


@cache
def translated_by_libraries(locale: str) -> dict[str, str]:
    """As gettext keys them: with any context before the message."""
    found: dict[str, str] = {}
    for folder in (_PACKAGES / "django" / "conf", *(Path(each.path) for each in apps.get_app_configs())):
        if (path := folder / "locale" / locale / "LC_MESSAGES" / "django.mo").exists():
            with path.open("rb") as file:
                entries = gettext.GNUTranslations(file)._catalog.items()
            found |= {key if isinstance(key, str) else key[0]: text for key, text in entries}
    return found


def is_translated_by_library(message: Message, locale: str) -> bool:
    key = f"{message.context}\x04{message.id}" if message.context else message.id
    return translated_by_libraries(locale).get(key, message.id) != message.id
