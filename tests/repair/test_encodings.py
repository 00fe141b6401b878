import pytest

from apps.repair.beginning import _read
from apps.repair.folder import CannotRun
from apps.repair.rules.answers import Refused, read_reply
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


def test_an_older_encoding_is_refused_rather_than_misread(tmp_path, monkeypatch):
    monkeypatch.setattr("apps.repair.tray.SETTLE_SECONDS", 0)
    (cards := (tray := Tray(tmp_path)).folder.cards).mkdir(parents=True)
    (cards / "1.card").touch()
    (cards / "1.answer").write_text("!why The café is shut", "cp1252")
    with pytest.raises(Refused, match="UTF-8"):
        read_reply(tray.arrived()[0][1].text)
    with pytest.raises(CannotRun, match="UTF-8"):
        _read([cards / "1.answer"])
