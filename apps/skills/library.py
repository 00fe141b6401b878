"""The Skills that ship with Waggle, in the Agent Skills `SKILL.md` format, and the format text that they cite."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

UI_DESIGN = "UI design"

_LIBRARY = Path(__file__).parent / "library"
_DOCS = Path(__file__).parents[2] / "docs"


@dataclass(frozen=True)
class Skill:
    name: str
    version: str
    instructions: str
    sections: tuple[str, ...]
    """The parts of docs/format.md that every card of this Skill carries."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@cache
def skill_for(role: str) -> Skill:
    _before, header, instructions = (_LIBRARY / role / "SKILL.md").read_text("utf-8").split("---\n", 2)
    fields = yaml.safe_load(header)
    metadata = fields["metadata"]
    return Skill(fields["name"], metadata["version"], instructions.strip(), tuple(metadata["format"].split(", ")))


def card_sections() -> dict[str, str]:
    """All that a card can quote: the format, and the Skills that belong to no one role."""
    return format_sections() | {UI_DESIGN: skill_for("ui-design").instructions}


@cache
def format_sections() -> dict[str, str]:
    pages = [_DOCS / "format.md", *sorted(_DOCS.glob("capabilities/*.md"))]
    parts = [part for page in pages for part in re.split(r"^## (.+)\n", page.read_text("utf-8"), flags=re.M)[1:]]
    return {title: text.strip() for title, text in zip(parts[::2], parts[1::2], strict=True)}
