"""The programs here print what the real tools were seen to print."""

import json
import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from apps.cli.main import main
from apps.client.engine import calling
from apps.client.engine.calls import Request
from apps.client.engine.pool import Pool
from apps.client.home import Home
from apps.llm.providers.exchange import Trouble

PROMPT = "/review @notes.txt"
_PROGRAM = """#!{python} -S
import json, os, sys, time
seen = dict(words=sys.argv[1:], prompt=sys.stdin.read(), files=os.listdir(), env=dict(os.environ), pid=os.getpid())
with open({seen!r}, "w") as file:
    json.dump(seen | dict(folder=os.getcwd()), file)
os.rename({seen!r}, {seen!r} + ".json")
time.sleep({seconds})
print({out!r})
print({err!r}, file=sys.stderr)
sys.exit({code})
"""


class Tools:
    def __init__(self, folder):
        self.folder, self.pool = folder, Pool(Home())

    def install(self, program, out="", err="", code=0, seconds=0):
        facts = {"out": out, "err": err, "code": code, "seconds": seconds, "seen": str(self.folder / "seen")}
        (self.folder / program).write_text(_PROGRAM.format(python=sys.executable, **facts))
        (self.folder / program).chmod(0o700)

    def add(self, *words):
        return CliRunner().invoke(main, ["engine", "add", *words], catch_exceptions=False)

    def ask(self, **options):
        [choice] = self.pool.candidates(request := Request(100))
        return calling.ask(self.pool, self.pool.reserve(choice, request), PROMPT, **options)

    @property
    def seen(self):
        return json.loads((self.folder / "seen.json").read_text())


@pytest.fixture
def tools(tmp_path, monkeypatch):
    for name in ("PATH", "WAGGLE_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "billed")
    return Tools(tmp_path)


def test_claude_code_runs_in_an_empty_folder_with_everything_off(tools):
    assert "was not found" in tools.add("claude-code").output
    tools.install("claude", json.dumps({"type": "result", "is_error": False, "result": "Done"}))
    tools.add("claude-code", "--model", "opus")
    assert tools.ask()[0].text == "Done"
    seen, words = tools.seen, tools.seen["words"]
    assert words[words.index("--tools") + 1] == "" and {"--safe-mode", "--strict-mcp-config", "--model=opus"} < {*words}
    assert seen["prompt"].endswith(PROMPT) and not seen["prompt"].startswith("/")
    assert seen["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1" and "ANTHROPIC_API_KEY" not in seen["env"]
    assert seen["files"] == [] and not Path(seen["folder"]).exists()
    assert tools.pool.lent()[0].calls.swarm == 6


def test_gemini_reads_no_mention_and_is_off_once_it_has_a_memory_to_give_away(tools):
    tools.install("gemini", json.dumps({"response": "Done"}, indent=2))
    tools.add("gemini-cli")
    assert tools.ask()[0].text == "Done"
    assert tools.seen["prompt"].endswith("/review \\@notes.txt") and tools.seen["files"] == [".gemini"]
    (tools.folder / ".gemini").mkdir()
    (tools.folder / ".gemini" / "GEMINI.md").write_text("My diary")
    assert not tools.pool.candidates(Request(100)) and "GEMINI.md" in tools.pool.lent()[0].aside


def test_codex_is_off_until_its_risk_is_accepted(tools):
    tools.install("codex", json.dumps({"type": "item.completed", "item": {"type": "agent_message", "text": "Done"}}))
    assert "--accept-risk" in tools.add("codex").output and not tools.pool.lent()
    tools.add("codex", "--accept-risk")
    assert tools.ask()[0].text == "Done"


@pytest.mark.parametrize(
    ("name", "out", "err", "trouble"),
    [
        ("claude-code", '{"type":"result","is_error":true,"result":"Not logged in"}', "", Trouble.BAD_KEY),
        ("claude-code", "", "error: unknown option '--safe-mode'", Trouble.BAD_REQUEST),
        ("gemini-cli", "", 'at main\n{\n "error": {"message": "no", "code": 429}\n}', Trouble.RATE_LIMITED),
        ("codex", '{"type":"turn.failed","error":{"message":"unexpected status 401"}}', "", Trouble.BAD_KEY),
    ],
)
def test_a_tool_that_fails_is_set_aside(tools, name, out, err, trouble):
    tools.install(name.partition("-")[0], out, err, code=1)
    tools.add(name, "--accept-risk")
    reply, line = tools.ask()
    assert reply.trouble == trouble and "set aside" in line and not tools.pool.candidates(Request(100))


def test_a_tool_that_is_given_up_is_ended(tools, monkeypatch):
    monkeypatch.setattr("apps.llm.providers.asking.WATCH_SECONDS", 0.02)
    tools.install("claude", seconds=60)
    tools.add("claude-code")
    assert tools.ask(watch=lambda _reply: not (tools.folder / "seen.json").exists())[0].trouble == Trouble.ABANDONED
    with pytest.raises(ProcessLookupError):
        os.kill(tools.seen["pid"], 0)
