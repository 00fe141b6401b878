"""An unchanged artifact is never checked twice, and a changed one always is."""

import json

import pytest

from apps.gate import memory
from apps.gate.memory import DiskMemory, Memory
from apps.gate.results import Check
from apps.gate.whole import check_app
from tests.apps import sample

FILES = sample("tasks")
BEE = "bees/CleanTitleBee"


@pytest.fixture(scope="module")
def first():
    return check_app(FILES, memory=(kept := Memory())), json.loads(json.dumps(kept.learned))


def test_nothing_runs_for_an_app_that_has_been_checked(first, calls):
    assert check_app(FILES, memory=Memory(first[1])) == first[0]
    assert calls == []


@pytest.mark.parametrize(
    ("path", "again"),
    [
        ("style.css", set()),
        (f"{BEE}/properties.js", {"tests"}),
        ("bees/TasksScreenBee/bee.js", {"example"}),
        (f"{BEE}/bee.js", {"tests", "example"}),
    ],
)
def test_only_what_depends_on_a_changed_file_runs_again(first, path, again):
    check_app(FILES | {path: FILES.get(path, "") + "/* changed */"}, memory=(kept := Memory(first[1])))
    assert {checks[0]["kind"] for checks in kept.learned.values() if checks} == again


def test_a_verdict_holds_only_for_the_code_that_reached_it(monkeypatch):
    kept = Memory()
    kept.verdict("the same", lambda: [Check("tests", "A", True, "old")])
    monkeypatch.setattr(memory, "gate_hash", lambda: "another gate")
    assert kept.verdict("the same", lambda: [Check("tests", "A", False, "new")])[0].message == "new"


def test_a_verdict_on_disk_that_is_damaged_is_reached_again(tmp_path, monkeypatch):
    monkeypatch.setattr(memory.platformdirs, "user_cache_path", lambda _name: tmp_path)

    def ask(message):
        return DiskMemory().verdict("basis", lambda: [Check("tests", "A", True, message)])[0].message

    assert [ask("first"), ask("second")] == ["first", "first"]
    (kept,) = (tmp_path / "verdicts").iterdir()
    kept.write_text("[{")
    assert ask("third") == "third"
