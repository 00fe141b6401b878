"""How a card, and each artifact that came from it, names its Skills: `builder 1.0.0, money 1.0.0, darts 2 (own)`.

The first is the craft of its cells. A project's own Skill is marked, since another project's may have the same name.
"""

from collections.abc import Iterable
from typing import NamedTuple

_OWN = " (own)"


class Mention(NamedTuple):
    name: str
    version: str
    is_own: bool = False

    def __str__(self) -> str:
        return f"{self.name} {self.version}{_OWN if self.is_own else ''}"


def naming(skills: Iterable[object]) -> str:
    return ", ".join(map(str, skills))


def mentions(named: str) -> list[Mention]:
    """Of `Card.skill` or `Artifact.skill`. What was imported, or written by an owner, has none."""
    parts = [(each.removesuffix(_OWN).partition(" "), each.endswith(_OWN)) for each in named.split(", ")]
    return [Mention(name, version, is_own) for (name, _space, version), is_own in parts if version]
