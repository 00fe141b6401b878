"""Puts a key into a request, and takes it out of whatever comes back."""

import re
from base64 import b64encode

import httpx2

from apps.formats.files import Json

# Anything shorter could not be masked without spoiling replies that hold it by chance.
SHORTEST_KEY = 8


def _basic(key: str) -> str:
    return b64encode((key if ":" in key else f"{key}:").encode()).decode()


def add_key(request: httpx2.Request, way: Json, key: str) -> None:
    """`way` is the plan's `secret`. The key replaces anything that the app put in its place."""
    match way:
        case "bearer":
            request.headers["Authorization"] = f"Bearer {key}"
        case "basic":
            request.headers["Authorization"] = f"Basic {_basic(key)}"
        case {"header": name}:
            request.headers[name] = key
        case {"query": name}:
            request.url = request.url.copy_set_param(name, key)


def _spellings(key: str) -> re.Pattern[str]:
    """As it is sent or escaped in an address, and without a user's name or a word such as “Token” before it."""
    texts = [_basic(key).rstrip("="), key, re.split("[: ]", key.rstrip(":"))[-1]]
    spelled = (
        "".join(f"(?:{'[ +]' if char == ' ' else re.escape(char)}|%(?:25)?{ord(char):02x})" for char in text)
        for text in texts
        if len(text) >= SHORTEST_KEY
    )
    return re.compile("|".join(spelled), re.IGNORECASE)


def masked(value: Json, key: str) -> Json:
    """Services repeat a key, as in the address of the next page of a list."""
    return _masked(value, _spellings(key)) if key else value


def _masked(value: Json, spellings: re.Pattern[str]) -> Json:
    if isinstance(value, dict):
        return {_masked(name, spellings): _masked(item, spellings) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, spellings) for item in value]
    return spellings.sub("…", str(value)) if spellings.search(str(value)) else value
