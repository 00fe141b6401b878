import pytest

from apps.client.home import Home


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A computer on which no agent is installed. `tmp_path` is its user's folder."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "WAGGLE_KEYS"):
        monkeypatch.delenv(name, raising=False)
    for name, folder in {"HOME": "", "USERPROFILE": "", "PATH": "bin", "WAGGLE_HOME": "waggle"}.items():
        monkeypatch.setenv(name, str(tmp_path / folder))
    return Home()
