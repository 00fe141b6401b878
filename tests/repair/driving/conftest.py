import pytest
from click.testing import CliRunner

from apps.cli.repair import repair
from apps.client.home import Home
from tests.repair.workshop.bench import FILES


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WAGGLE_HOME", str(tmp_path / "home"))
    return Home()


@pytest.fixture
def root(forge, home, monkeypatch):
    monkeypatch.chdir(root := forge.clone(files=FILES))
    return root


@pytest.fixture
def waggle():
    return lambda *words, **more: CliRunner().invoke(repair, ["--no-page", *words], catch_exceptions=False, **more)
