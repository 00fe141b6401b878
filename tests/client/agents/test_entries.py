import json
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.client.agents import entries, launcher
from apps.client.agents.differences import differences
from apps.client.agents.known import AGENTS
from apps.client.home import Home
from apps.signing.keyring import Unusable

CODEX = """# Mine
model = "x" # why

[mcp_servers.other] # and this
args = [ "1",
  "2" ]
env = { KEY = "s3cret" }

# The look
[tui]
animations = false
"""
GEMINI = """// Mine { "mcpServers": 1 }
{
    "ui": {"theme": "http://x/*y"}, /* } */
    "mcpServers": { // all of them
        // the first
        "other": {"env": {"KEY": "s3cret"}} // and last
    }
}
"""
SAVED = [
    *((name, None) for name in AGENTS),
    ("claude", '{"projects":{"/a":{"mcpServers":{"waggle":1}}},"key":"s3cret","n":1.0,"é":"\\u00e9"}'),
    ("claude", '{"mcpServers":{"other":{"env":{"KEY":"s3cret"}}}}'),
    ("claude", '\ufeff{\r\n\t"mcpServers": {},\r\n\t"key": "s3cret"\r\n}\r\n'),
    ("claude", "{}"),
    ("gemini", GEMINI),
    ("gemini", GEMINI.replace("\n", "\r\n")),
    ("gemini", "{ /* none\n yet */ }"),
    ("gemini", '{\n  "mcpServers": {\n    // "old": {}\n  }\n}'),
    ("codex", ""),
    ("codex", CODEX),
    ("codex", "\ufeff" + CODEX.replace("\n", "\r\n")),
    ("codex", 'mcp_servers.other.command = "s3cret"\n'),
    ("codex", 'mcp_servers = {other = {command = "s3cret"}}\n'),
    ("codex", 'note = """\n[mcp_servers.waggle]\nx = 1\n"""\n'),
]


def place_of(name, text):
    path = AGENTS[name].file()
    if text is not None:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return entries.Place(AGENTS[name], path)


def text_at(place):
    return place.path.read_bytes().decode() if place.path.exists() else None


def entry_at(place):
    notation = place.agent.notation
    return notation.read(text_at(place).removeprefix("\ufeff"))[notation.table].get("waggle")


@pytest.fixture
def entry(home):
    return launcher.entry_for(home, launcher.Installation('C:\\Zoë "Z"\\python'))


@pytest.mark.parametrize(("name", "text"), SAVED)
def test_an_entry_is_added_as_shown_and_removed_without_a_trace(home, entry, name, text):
    edit = entries.plan(home, place := place_of(name, text), entry)
    shown = "\n".join(differences(text or "", edit.after))
    assert "apps.cli" in shown and "s3cret" not in shown and " - " not in shown
    assert text_at(place) == text
    entries.apply(home, place, entry)
    assert text_at(place) == edit.after
    assert entry_at(place) == entry | place.agent.extras
    assert "\r" not in (text or "") or "\n" not in edit.after.replace("\r\n", "")
    assert entries.plan(home, place, entry) is None
    entries.apply(home, place, None)
    assert text_at(place) == text


_KEYS = st.sampled_from(["mcpServers", "a", "}", '"', "//", "/*"])
_VALUES = st.recursive(
    _KEYS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(_KEYS, inner), max_leaves=6
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25, deadline=None)
@given(st.dictionaries(_KEYS, st.dictionaries(_KEYS, _VALUES)), st.sampled_from([None, 0, 2, "\t"]))
def test_any_json_comes_back_as_it_was(home, entry, config, indent):
    entries.apply(home, place := place_of("gemini", text := json.dumps(config, indent=indent)), entry)
    assert entry_at(place) == entry
    entries.apply(home, place, None)
    assert text_at(place) == text


def test_the_lines_that_are_shown_have_their_numbers(home, entry):
    after = entries.plan(home, place_of("gemini", GEMINI), entry).after
    shown = [line.split(" + ", 1) for line in differences(GEMINI, after)]
    assert [after.splitlines()[int(number) - 1] for number, _line in shown] == [line for _number, line in shown]
    assert len(shown) == after.count("\n") - GEMINI.count("\n")


def test_an_entry_that_the_agent_has_moved_or_added_to_is_still_removed(home, entry):
    servers = {"other": {}, "waggle": entry | {"trust": True}}
    entries.apply(home, place := place_of("gemini", json.dumps({"mcpServers": servers}, indent=2)), None)
    assert text_at(place) == json.dumps({"mcpServers": {"other": {}}}, indent=2)
    ours = f"""
[mcp_servers.waggle]
args = ["-EP", "-m",
  "apps.cli", "mcp"]

[mcp_servers.waggle.env]
WAGGLE_HOME = '{home.folder}'

# The look"""
    entries.apply(home, place := place_of("codex", CODEX.replace("\n# The look", ours)), None)
    assert text_at(place) == CODEX


@pytest.mark.parametrize("name", AGENTS)
def test_a_new_command_keeps_what_the_person_added(home, entry, name):
    own = entry | {"command": "/gone", "timeout": 5, "env": entry["env"] | {"LANG": "zh_CN"}}
    entries.apply(home, place := place_of(name, None), own)
    entries.apply(home, place, entry)
    assert entry_at(place) == own | place.agent.extras | {"command": entry["command"]}
    assert entries.plan(Home(home.folder / "another"), place, None) is None
    entries.apply(home, place, None)
    assert text_at(place) is None


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("claude", '{"mcpServers": {', "damaged"),
        ("claude", "{// Claude Code takes no comments\n}", "damaged"),
        ("claude", "[]", "damaged"),
        ("claude", "[" * 100_000, "damaged"),
        ("gemini", '{"mcpServers": []}', "damaged"),
        ("gemini", "{}".encode("utf-16"), "damaged"),
        ("codex", "model = ", "damaged"),
        ("codex", "a = 1\na = 2", "damaged"),
        ("codex", '[mcp_servers.waggle]\ncommand = "other"', "another server"),
        ("gemini", '{"mcpServers": {"waggle": {"command": "waggle", "args": ["mcp"]}}}', "another server"),
    ],
    ids=range(10),
)
def test_a_damaged_file_or_another_entry_is_left_alone(home, entry, name, text, said):
    before = (place := place_of(name, text)).path.read_bytes()
    with pytest.raises(Unusable, match=said) as raised:
        entries.apply(home, place, entry)
    assert str(place.path) in str(raised.value)
    if said != "damaged":
        entries.apply(home, place, None)
    assert place.path.read_bytes() == before


def test_a_link_and_its_mode_stay_and_a_read_only_file_is_not_replaced(home, entry, tmp_path):
    (real := tmp_path / "dotfile").write_text("{}")
    (place := place_of("claude", None)).path.symlink_to(real)
    real.chmod(0o444)
    with pytest.raises(Unusable, match="cannot be changed"):
        entries.apply(home, place, entry)
    real.chmod(0o664)
    entries.apply(home, place, entry)
    assert place.path.is_symlink() and entry_at(place) and real.stat().st_mode & 0o777 == 0o664
    assert {each.name for each in tmp_path.iterdir()} == {"dotfile", ".claude.json", "waggle"}


def test_what_claude_code_writes_under_its_lock_is_kept(home, entry, tmp_path):
    place = place_of("claude", "{}")
    (lock := tmp_path / ".claude.json.lock").mkdir()
    (adding := threading.Thread(target=entries.apply, args=(home, place, entry))).start()
    adding.join(0.2)
    place.path.write_text('{"numStartups": 2}')
    lock.rmdir()
    adding.join()
    assert entry_at(place) and json.loads(text_at(place))["numStartups"] == 2


def test_each_agents_own_setting_moves_its_file_and_the_place_is_remembered(home, entry, tmp_path, monkeypatch):
    with monkeypatch.context() as moved:
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
            moved.setenv(name, str(tmp_path / "there"))
        for name in AGENTS:
            entries.apply(home, place_of(name, None), entry)
    found = [each.path.relative_to(tmp_path).as_posix() for each in entries.places(home) if each.path.exists()]
    assert found == ["there/.claude.json", "there/config.toml", "there/.gemini/settings.json"]
    (early := tmp_path / ".claude/.config.json").parent.mkdir()
    early.touch()
    assert AGENTS["claude"].file() == early


def test_the_command_starts_in_a_folder_with_an_apps_of_its_own(home, tmp_path):
    (tmp_path / "apps").mkdir()
    (tmp_path / "apps/__init__.py").write_text("raise SystemExit('Not Waggle')")
    entry = launcher.entry_for(home, launcher.lasting())
    words, env = [entry["command"], *entry["args"][:-1], "--help"], entry["env"] | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_temporary_copy_that_cannot_be_installed_is_not_registered(tmp_path, monkeypatch):
    (tmp_path / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "archive/abc"))
    monkeypatch.setattr(os, "environ", {"PATH": ""})
    with pytest.raises(Unusable, match="temporary"):
        launcher.lasting()
