"""What the gate reports."""

import json
from dataclasses import dataclass, field

from apps.formats.files import Json
from apps.wording import english

# The least share of a Bee's mutants, among those that count, that its tests must notice.
LEAST_NOTICED = 0.8
_STOP_AN_IMPORT = ("format", "tests", "scenario", "example", "golden")


def _printable(text: str) -> str:
    """Checks quote an app's files, which may hold characters that no terminal or database takes."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\x00")


@dataclass(frozen=True)
class Check:
    kind: str
    target: str
    passed: bool
    message: str
    """For whoever must mend it. Its first line says what failed, and any more are evidence."""
    findings: list[str] = field(default_factory=list)
    """Sentences for the owner: what was caught or, if it passed, what they should know before they publish."""
    gaps: list[str] = field(default_factory=list)
    """Sentences for the owner: what is still unchecked."""
    facts: dict[str, Json] = field(default_factory=dict)
    """Counts for the report, and whatever the pipeline acts on."""

    @property
    def stops_import(self) -> bool:
        """An import is its author's prototype. It is held to what they wrote down, and the rest is reported."""
        return not self.passed and self.kind in _STOP_AN_IMPORT

    def __post_init__(self) -> None:
        for name in ("target", "message"):
            object.__setattr__(self, name, _printable(getattr(self, name)))
        for name in ("findings", "gaps"):
            object.__setattr__(self, name, [_printable(each) for each in dict.fromkeys(getattr(self, name))])


def shown(value: Json, limit: int = 400) -> str:
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= limit else f"{text[:limit]}…"


def asking(questions: list[Json]) -> str:
    """All that the Tester is told: inputs, and neither the code nor what it gives for them."""
    opening = english(
        "A wrong Bee could give a wrong result for each of these, and pass. Work out from the contract what is right, "
        "and add a test for each, or a property where the input is long:"
    )
    return "\n".join([opening, *(f"  {shown(each, 600)}" for each in questions)])
