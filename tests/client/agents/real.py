"""The agents themselves read what `waggle join` writes. They must be on PATH, so pytest runs this only when named:

unshare --net --map-root-user uv run pytest -n0 tests/client/agents/real.py
"""

import os
import subprocess

import pytest

from apps.client.agents import entries, launcher
from tests.client.agents.test_entries import CODEX, place_of, text_at

PATH = os.environ["PATH"]
TEXTS = {
    "claude": "{}",
    "codex": CODEX.replace("args =", 'command = "true"\nargs ='),
    "gemini": '{\n  // Mine\n  "security": {"folderTrust": {"enabled": false}}\n}\n',
}
MOVED_BY = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "gemini": "GEMINI_CLI_HOME"}


@pytest.mark.parametrize("is_moved", [False, True])
@pytest.mark.parametrize("name", TEXTS)
def test_the_agent_finds_the_server_and_then_does_not(home, tmp_path, monkeypatch, name, is_moved):
    env = {"PATH": PATH, "HOME": str(tmp_path), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    (folder := tmp_path / "empty").mkdir()
    if is_moved:
        (moved := tmp_path / "moved").mkdir()
        monkeypatch.setenv(MOVED_BY[name], env.setdefault(MOVED_BY[name], str(moved)))

    def listed():
        done = subprocess.run([name, "mcp", "list"], cwd=folder, env=env, capture_output=True, text=True, check=True)
        return [line for line in (done.stdout + done.stderr).splitlines() if "apps.cli mcp" in line]

    trusting = f'{{\n  "projects": {{"{folder}": {{"hasTrustDialogAccepted": true}}}}\n}}'
    place = place_of(name, trusting if name == "claude" else TEXTS[name])
    entries.apply(home, place, launcher.entry_for(home, launcher.lasting()))
    [line] = listed()
    # Codex lists a server without starting it.
    assert ("enabled" if name == "codex" else " Connected") in line
    entries.apply(home, place, None)
    assert not listed() and "waggle" not in text_at(place)
