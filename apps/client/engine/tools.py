"""The official tools through which a subscription is used, and how each is kept from acting on a stranger's card.

A tool reads more than its model: `/command` at the start of a prompt and `@path` anywhere in it. Both are disarmed.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from apps.wording import _

SYSTEM = "You have no tools and no files. Do what the message asks in your reply, in the form that it asks for."


class Launch(NamedTuple):
    words: list[str]
    environment: dict[str, str]
    prompt: str


class Said(NamedTuple):
    text: str = ""
    error: str = ""


class Tool(NamedTuple):
    """`launch` takes the prompt and the new, empty folder that the tool will run in.

    `hidden` matches variables that would make it bill an API key, or act as part of another session.
    """

    program: str
    launch: Callable[[str, Path], Launch]
    read: Callable[[str], Said]
    hidden: str


def _objects(printed: str) -> list[dict[str, Any]]:
    """The JSON that begins a line, whatever else is printed around it."""
    found: list[Any] = []
    for start in re.finditer(r"^[\[{]", printed, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            value = json.JSONDecoder().raw_decode(printed, start.start())[0]
            found += value if isinstance(value, list) else [value]
    return [each for each in found if isinstance(each, dict)]


def _launch_claude(prompt: str, _folder: Path) -> Launch:
    words = ["--print", "--output-format", "json", "--tools", "", "--disallowed-tools", "*", "--system-prompt", SYSTEM]
    words += ["--safe-mode", "--strict-mcp-config", "--setting-sources", "", "--settings", '{"disableAllHooks":true}']
    words += ["--disable-slash-commands", "--no-chrome", "--no-session-persistence"]
    environment = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
    return Launch(words, environment, f"The task:\n\n{prompt}")


def _read_claude(printed: str) -> Said:
    for each in _objects(printed):
        match each:
            case {"type": "result", "is_error": False, "result": str(text)}:
                return Said(text)
            case {"type": "result"}:
                return Said(error=f"{each.get('api_error_status') or ''} {each.get('result') or each.get('subtype')}")
    return Said()


_GEMINI_SETTINGS = {
    "tools": {"core": [], "discoveryCommand": "", "sandbox": False},
    "mcp": {"serverCommand": ""},
    # It finds API keys in files of its own, and would bill them outside any budget.
    "security": {"auth": {"enforcedType": "oauth-personal"}},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "ide": {"enabled": False},
    "experimental": {"enableAgents": False, "autoMemory": False},
    "general": {"enableAutoUpdate": False, "maxAttempts": 2},
    "context": {"includeDirectoryTree": False},
}
_GEMINI_POLICY = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


def _launch_gemini(prompt: str, folder: Path) -> Launch:
    """Only a workspace's own settings come before the person's."""
    (settings := folder / ".gemini").mkdir()
    files = {"settings.json": json.dumps(_GEMINI_SETTINGS), "deny.toml": _GEMINI_POLICY, "system.md": SYSTEM}
    for name, text in files.items():
        (settings / name).write_text(text, "utf-8")
    words = ["--output-format", "json", "--skip-trust", "--approval-mode", "default", "--extensions", "none"]
    # An empty list would allow every server, so it names one that cannot exist.
    words += ["--allowed-mcp-server-names", folder.name, "--policy", str(settings / "deny.toml")]
    environment = {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_SYSTEM_MD": "true", "NO_BROWSER": "true"}
    escaped = prompt.replace("@", "\\@")
    return Launch(words, environment, f"Below, a backslash was put before each at sign. Leave it out.\n\n{escaped}")


def _read_gemini(printed: str) -> Said:
    for each in _objects(printed):
        match each:
            case {"error": {"message": str(message)} as error}:
                return Said(error=f"{error.get('code', '')} {message}")
            case {"response": str(text)}:
                return Said(text)
    return Said()


_CODEX_OFF = "shell_tool unified_exec view_image apps plugins hooks multi_agent goals image_generation sleep_tool"
_CODEX_OFF += " browser_use computer_use tool_suggest memories shell_snapshot unbounded_connection_retries"


def _launch_codex(prompt: str, _folder: Path) -> Launch:
    words = ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"]
    words += ["--sandbox", "read-only", "--config", 'web_search="disabled"', "--config", 'approval_policy="never"']
    words += [word for name in _CODEX_OFF.split() for word in ("--config", f"features.{name}=false")]
    return Launch(words, {}, f"{SYSTEM}\n\n{prompt}")


def _read_codex(printed: str) -> Said:
    text = ""
    for each in _objects(printed):
        match each:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(message)}}:
                text = message
            case {"type": "turn.failed", "error": {"message": str(error)}}:
                return Said(error=error)
    return Said(text)


def risk(tool: str) -> str:
    """What cannot be switched off. Such a tool is lent only if the person accepts it."""
    if tool == "codex":
        return _(
            "Codex cannot switch all of its tools off, and shows your AGENTS.md to its model. A stranger's card could"
            " make it copy your files into an answer, which others may read."
        )
    memory = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "GEMINI.md"
    if tool == "gemini-cli" and memory.is_file() and memory.stat().st_size:
        return _(
            "Gemini CLI always shows %(path)s to its model. A stranger's card could make it copy that file into an"
            " answer, which others may read.",
            path=memory,
        )
    return ""


TOOLS = {
    "claude-code": Tool("claude", _launch_claude, _read_claude, "ANTHROPIC_.*|CLAUDE_CODE_USE_.*|CLAUDECODE"),
    "gemini-cli": Tool("gemini", _launch_gemini, _read_gemini, "GEMINI_API_KEY|GOOGLE_API_KEY|GEMINI_CLI_IDE_.*"),
    "codex": Tool("codex", _launch_codex, _read_codex, "OPENAI_.*|CODEX_API_KEY"),
}
