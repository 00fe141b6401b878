"""Translation for the packages that do not import Django.

Until Django starts and lends its catalogue, the language is the system's. Whatever is stored, hashed or put on a card
is written in English, and `apps.wording.stored` translates it for each reader.
"""

import gettext
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LOCALE = Path(__file__).parents[2] / "locale"

# The first that is set decides, as in GNU gettext.
_SETTINGS = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
# A system names a region, where Django names a script.
_SCRIPTS = {"zh": "zh_Hans", "zh_CN": "zh_Hans", "zh_SG": "zh_Hans", "zh_TW": "zh_Hant", "zh_HK": "zh_Hant"}

_is_english = ContextVar("is_english", default=False)


def system_language() -> str:
    """The first of the system's languages that Waggle speaks, as Django names it."""
    for wanted in next(filter(None, map(os.environ.get, _SETTINGS)), "").split(":"):
        name = wanted.partition(".")[0].partition("@")[0]
        if name.startswith("en"):
            break
        for folder in (_SCRIPTS.get(name, name), name.partition("_")[0]):
            if (LOCALE / folder / "LC_MESSAGES").is_dir():
                return folder.lower().replace("_", "-")
    return "en"


@cache
def _system_catalogue() -> gettext.NullTranslations:
    language, dash, variant = system_language().partition("-")
    folder = f"{language}_{variant.title() if len(variant) > 2 else variant.upper()}" if dash else language
    if folder == "en":
        return gettext.NullTranslations()
    with (LOCALE / folder / "LC_MESSAGES" / "django.mo").open("rb") as file:
        return gettext.GNUTranslations(file)


def _in_system_language(message: str) -> str:
    return _system_catalogue().gettext(message)


_translate: Callable[[str], str] = _in_system_language


def use_catalogue(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


@contextmanager
def in_english() -> Iterator[None]:
    """For work whose words are kept. It is a decorator too."""
    token = _is_english.set(True)
    try:
        yield
    finally:
        _is_english.reset(token)


def english(message: str, /, **values: object) -> str:
    """Fill a message that will be kept, and mark it to be translated when it is shown."""
    return message % values if values else message


def _(message: str, /, **values: object) -> str:
    """Translate a message and fill its `%(name)s` places."""
    return english(message if _is_english.get() else _translate(message), **values)
