"""What a replay is given, and what it gives back."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from apps.formats.files import Json

SITE = UUID(int=0)
"""The site's own chain. Every other is a project's, and has the project's id."""


@dataclass(frozen=True, slots=True)
class Entry:
    chain: UUID
    number: int
    kind: str
    at: datetime
    body: Json


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that does not hold."""

    code: str
    """For programs, such as `cell.differs`."""
    sentence: str
    number: int | None = None
    """The entry that it concerns."""
