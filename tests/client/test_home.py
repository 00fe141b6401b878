"""The files in a home, and `waggle settings`."""

import json
from datetime import date, datetime

import pytest
from click.testing import CliRunner

from apps.cli.main import main
from apps.client import journal, projects, settings
from apps.client.home import Home
from apps.signing.keyring import Keyring, Unusable


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WAGGLE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("WAGGLE_KEYS", raising=False)
    return Home()


def waggle(*words):
    return CliRunner().invoke(main, ["settings", *words], catch_exceptions=False)


def test_files_are_private_and_read_as_people_save_them(home):
    home.write("a", {"b": 1})
    assert [each.stat().st_mode & 0o777 for each in (home.folder, home.path("a"))] == [0o700, 0o600]
    assert Keyring().folder == home.keyring.folder == home.folder / "keys"
    for encoding in ("utf-8-sig", "utf-16"):
        home.path("settings").write_bytes('{\r\n"quiet": "23-7"\r\n}'.encode(encoding))
        assert settings.load(home) == settings.Settings(quiet="23:00-07:00")


def test_a_change_that_fails_writes_nothing(home):
    with pytest.raises(KeyboardInterrupt), home.changing("a", []) as value:
        value.append(1)
        raise KeyboardInterrupt
    assert home.read("a", []) == []


def test_a_home_that_is_a_file_is_one_line(home):
    home.folder.write_text("")
    result = waggle("--pause")
    assert (result.exit_code, result.output.count("\n")) == (1, 1) and "cannot be used" in result.output


@pytest.mark.parametrize(
    ("hours", "now", "until"),
    [
        ("23-7", "01 22:59", None),
        ("23-7", "01 23:00", "02 07:00"),
        ("23-7", "02 00:00", "02 07:00"),
        ("23-7", "02 06:59", "02 07:00"),
        ("23-7", "02 07:00", None),
        ("8-22", "01 07:59", None),
        ("8-22", "01 08:00", "01 22:00"),
        ("8-22", "01 22:00", None),
        ("22:30 - 24", "01 23:59", "02 00:00"),
        ("22:30 - 24", "02 00:00", None),
    ],
)
def test_quiet_hours_may_cross_midnight(hours, now, until):
    def at(time):
        return time and datetime.fromisoformat(f"2030-01-{time}")

    assert settings.Settings(quiet=hours).quiet_until(at(now)) == at(until)


def test_settings_are_changed_one_at_a_time_and_shown_with_the_projects(home):
    assert "Preset: full" in waggle().output and not home.folder.exists()
    waggle("--roles", "Guard, builder", "--per-day", "10")
    waggle("--quiet", "23-7", "--pause")
    assert settings.load(home) == settings.Settings(("builder", "guard"), 10, "23:00-07:00", is_paused=True)
    projects.choose(home, projects.Chosen("https://a.example", "sums", "Su\x1b[2Jms", is_private=False))
    journal.note(home, journal.TASK)
    shown = waggle("--preset", "night").output
    assert all(each in shown for each in ("night", "1 of 20", "08:00-22:00", "--resume", "https://a.example/p/sums/"))
    assert "\x1b" not in shown
    waggle("--resume", "--quiet", "off", "--roles", "all")
    assert settings.load(home) == settings.PRESETS["full"]


@pytest.mark.parametrize(
    "words",
    ["--roles=worker", "--roles=", "--per-day=-1", "--quiet=7", "--quiet=7-7", "--quiet=25-3", "--quiet=1:60-3"],
)
def test_a_bad_setting_is_one_line_and_changes_nothing(home, words):
    result = waggle("--pause", words)
    assert (result.exit_code, result.output.count("\n"), settings.load(home)) == (1, 1, settings.Settings())


@pytest.mark.parametrize("stored", [{"roles": "guard"}, {"per_day": "5"}, {"quiet": 7}, {"is_paused": "no"}, {"a": 1}])
def test_damaged_settings_are_named_and_a_preset_mends_them(home, stored):
    home.write("settings", stored)
    assert "settings.json is damaged" in waggle("--pause").output
    assert "Roles: guard\n" in waggle("--preset", "light").output


def test_the_journal_outlasts_a_cut_line_and_counts_only_today(home):
    for day in range(1, 101):
        old = date.fromordinal(date.today().toordinal() - day)
        home.put(home.folder / f"journal/{old}.jsonl", json.dumps({"at": str(old), "kind": "task", "n": -day}))
    journal.note(home, "task", n=1)
    with (home.folder / f"journal/{date.today()}.jsonl").open("ab") as file:
        file.write(b'{"at": "\xff')
    journal.note(home, "answer", n=2)
    assert [entry["n"] for entry in journal.latest(home, 4)] == [2, 1, -1, -2]
    assert (journal.tasks_today(home), len(journal.latest(home, 999))) == (1, 91)


@pytest.mark.parametrize("path", ["p/sums", "p/sums/board/?a=1", "join/sums/", "a/sums/#top", "bee/sums/ "])
def test_any_link_to_a_project_names_it(path):
    assert projects.project_at(f"A.example/{path}") == ("https://a.example", "sums")


@pytest.mark.parametrize("link", ["", "sums", "a.example/p/", "a.example/p/../x", "ftp://a.example/p/sums/"])
def test_other_links_are_refused(link):
    with pytest.raises(Unusable):
        projects.project_at(link)
