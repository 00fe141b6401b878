import pytest

from apps.repair.beginning import _read
from apps.repair.tray import Tray

TEXT = "!why The café’s sum is 蜂"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_source_is_read_as_windows_saves_it(tmp_path, encoding):
    (source := tmp_path / "log.txt").write_text(TEXT, encoding)
    assert _read([source]) == {"log.txt": TEXT}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_answer_in_the_tray_is_read_as_windows_saves_it(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr("apps.repair.tray.SETTLE_SECONDS", 0)
    (cards := (tray := Tray(tmp_path)).folder.cards).mkdir(parents=True)
    (cards / "1.card").touch()
    (cards / "1.answer").write_text(TEXT, encoding)
    assert [said.text for _path, said in tray.arrived()] == [TEXT]
