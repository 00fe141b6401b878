import pytest

from tests.client.web.running import Engine


@pytest.fixture
def engine(tmp_path, caplog):
    with Engine(tmp_path / "home") as running:
        yield running
    assert [each.getMessage() for each in caplog.get_records("call") if each.exc_info] == []
