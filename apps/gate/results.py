"""What the gate reports."""

import json
from dataclasses import dataclass

from apps.formats.files import Json


@dataclass(frozen=True)
class Check:
    kind: str
    target: str
    passed: bool
    message: str


def shown(value: Json, limit: int = 400) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= limit else f"{text[:limit]}…"
