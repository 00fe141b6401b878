"""Makes a stranger's text fit to store and show.

A JSON escape can spell a NUL or half a surrogate pair, which no page, text column or registry entry can hold.
"""

import re
from collections.abc import Iterator

from apps.formats.files import Json

_ILLEGIBLE = re.compile("[\0\ud800-\udfff]")


def legible(value: Json) -> Json:
    """The value, with each such character in its texts replaced by U+FFFD."""
    if isinstance(value, dict):
        return {key: legible(item) for key, item in value.items()}
    if isinstance(value, list):
        return [legible(item) for item in value]
    return _ILLEGIBLE.sub("\ufffd", value) if isinstance(value, str) else value


def texts_in(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def shortened(text: str, most: int) -> str:
    """It counts code points, as a column does. Django's `Truncator` lets any number of combining marks through."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def encodable(text: str) -> str:
    """Half of a surrogate pair, which JSON and file names can hold and UTF-8 cannot, becomes a question mark."""
    return text.encode(errors="replace").decode()
