"""What is needed of the language that a configuration file is written in."""

from collections.abc import Iterator
from typing import Any, Protocol

NAME = "waggle"

Entry = dict[str, Any]


class Notation(Protocol):
    """An edit offers texts, the gentlest first. The caller takes the first that reads as it should."""

    table: str
    """The key under which the servers are."""

    def read(self, text: str) -> dict[str, Any]:
        """Raises ValueError."""

    def adding(self, text: str, entry: Entry) -> Iterator[str]:
        """The text has no entry of that name."""

    def removing(self, text: str, *, with_table: bool) -> Iterator[str]:
        """`with_table` takes the servers' table too, which holds nothing else."""


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
