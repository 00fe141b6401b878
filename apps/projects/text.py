"""Makes a stranger's text fit to store and show."""

from apps.formats.text import legible

__all__ = ["legible", "shortened"]


def shortened(text: str, most: int) -> str:
    """It counts code points, as a column does. Django's `Truncator` lets any number of combining marks through."""
    return text if len(text) <= most else f"{text[: most - 1]}…"
