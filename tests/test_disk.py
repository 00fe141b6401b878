import pytest

from apps.disk import put, replacing


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    put(path := tmp_path / ("n" * 255), "old")
    with pytest.raises(ZeroDivisionError), replacing(path) as file:
        file.write(b"new" * (1 // 0))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    assert path.stat().st_mode & 0o777 == 0o600
