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

    @property
    def stops_import(self) -> bool:
        """An import is its author's prototype. What only generated inputs found is reported, and left to them."""
        return not self.passed and self.kind != "properties"

    def __post_init__(self) -> None:
        # Both quote an app's files, which may hold characters that no terminal or database takes.
        for name in ("target", "message"):
            text = getattr(self, name).encode(errors="backslashreplace").decode().replace("\0", "\\x00")
            object.__setattr__(self, name, text)


def shown(value: Json, limit: int = 400) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= limit else f"{text[:limit]}…"
