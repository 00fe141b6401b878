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
    """Empty where the body is None: an entry's kind is kept as secret as its body."""
    at: datetime
    body: Json
    """None if it was withheld, erased or changed. The audit names that itself, where it is a fault."""


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that does not hold."""

    code: str
    """For programs, such as `cell.differs`."""
    sentence: str
    number: int | None = None
    """The entry that it concerns."""
