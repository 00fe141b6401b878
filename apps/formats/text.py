"""A JSON escape can spell a NUL or half a surrogate pair, which no page, text column or registry entry can hold."""

import re

from apps.formats.files import Json

_ILLEGIBLE = re.compile("[\0\ud800-\udfff]")


def legible(value: Json) -> Json:
    """The value, with each such character in its texts replaced by U+FFFD."""
    if isinstance(value, dict):
        return {key: legible(item) for key, item in value.items()}
    if isinstance(value, list):
        return [legible(item) for item in value]
    return _ILLEGIBLE.sub("\ufffd", value) if isinstance(value, str) else value
