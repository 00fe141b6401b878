"""The Skills that a team may be given. The journal's first entry keeps them, so later edits do not change a run."""

from typing import Any

from pydantic import BaseModel

WEB_SEARCH = "web.search"
FALLBACK = "reasoning"
"""For an expert who was cast with none."""


class Tool(BaseModel, frozen=True, defer_build=True):
    name: str
    """Of a Bee or a System Bee."""
    description: str
    takes: dict[str, Any]
    """A JSON Schema."""


class Shelved(BaseModel, frozen=True, defer_build=True):
    name: str
    version: str = ""
    description: str
    instructions: str
    tools: list[Tool] = []
