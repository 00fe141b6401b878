"""Translation for the packages that do not import Django. Django lends its catalogue when it starts."""

from collections.abc import Callable

_translate: Callable[[str], str] = str


def use_catalogue(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


def _(message: str, /, **values: object) -> str:
    """Translate a message and fill its `%(name)s` places."""
    translated = _translate(message)
    return translated % values if values else translated
