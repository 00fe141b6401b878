"""The coding agents, and where each keeps the MCP servers of all its user's folders."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from apps.client.agents.json_text import JsonText
from apps.client.agents.notation import Entry, Notation
from apps.client.agents.toml_text import TomlText


def _shared_skills() -> Path:
    return Path.home() / ".agents" / "skills"


class Agent(NamedTuple):
    program: str
    name: str
    file: Callable[[], Path]
    notation: Notation
    extras: Entry
    """What a new entry needs beside its command."""
    skills: Callable[[], Path] = _shared_skills

    @property
    def is_here(self) -> bool:
        """An editor's extension reads the same file, and may put nothing on PATH."""
        return bool(shutil.which(self.program)) or os.path.lexists(self.file())


def _folder(variable: str, usual: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual).absolute()


def _claudes_file() -> Path:
    """Where an early version's file is still there, Claude Code reads only that."""
    early = _folder("CLAUDE_CONFIG_DIR", ".claude") / ".config.json"
    return early if os.path.lexists(early) else _folder("CLAUDE_CONFIG_DIR") / ".claude.json"


AGENTS = {
    each.program: each
    for each in (
        Agent(
            "claude",
            "Claude Code",
            _claudes_file,
            JsonText(has_comments=False),
            {"type": "stdio"},
            lambda: _folder("CLAUDE_CONFIG_DIR", ".claude") / "skills",
        ),
        Agent(
            "codex",
            "Codex",
            lambda: _folder("CODEX_HOME", ".codex") / "config.toml",
            TomlText(),
            # Handing in an answer can wait two minutes for the gate.
            {"tool_timeout_sec": 600},
        ),
        Agent(
            "gemini",
            "Gemini CLI",
            lambda: _folder("GEMINI_CLI_HOME") / ".gemini" / "settings.json",
            JsonText(has_comments=True),
            {},
        ),
    )
}
