import pytest

from apps.cli.repairs import approving
from apps.git.repository import Repository
from apps.repair import approvals
from apps.repair.beginning import begin
from apps.repair.folder import Folder
from tests.git.forge import commit, git


def test_input_that_cannot_be_used_begins_nothing(root, waggle):
    (root / ".env").write_text("A=1")
    (root / "long.txt").write_text("x" * 200_001)
    for words, line in [
        ([], "There is no run here"),
        (["--stop"], "No run is under way"),
        (["--discard"], "no run here to discard"),
        ([" "], "Nothing was written"),
        (["x" * 5000], "Shorten it"),
        (["Fix", "--source", ".env"], "file of secrets"),
        (["Fix", "--source", "long.txt"], "up to 200 KB"),
        (["Fix", "--tests", "make && make test"], "no shell"),
        (["Fix", "--tests", "'"], "not closed"),
        (["Fix", "--tests", ""], "cannot tell how"),
        (["Fix", "--stop"], "by itself"),
    ]:
        result = waggle(*words)
        assert (result.exit_code, line in result.output) == (2, True), result.output
    assert Folder(root).journal() == []


@pytest.mark.slow
class TestRefusals:
    def test_a_folder_that_cannot_hold_a_run_says_why(self, root, forge, waggle, monkeypatch):
        git(forge.folder, "init", "-q", "empty")
        commit(root, {".swarm/journal.jsonl": ""})
        places = {".": "not in a git", "empty": "no commit yet", "origin.git": "no working tree", "clone": "its own"}
        for place, line in places.items():
            monkeypatch.chdir(forge.folder / place)
            result = waggle("Fix")
            assert (result.exit_code, line in result.output) == (2, True), result.output

    def test_commands_that_the_person_did_not_approve_never_run(self, root, home, waggle, monkeypatch, tmp_path):
        touch = ("Fix", "--tests", f"touch {tmp_path}/ran")
        approvals.approve(home, root, kept := approvals.Approval(commands={"tests": ("true",)}))
        assert "not what you approved" in waggle(*touch).output
        monkeypatch.setattr(approving, "has_terminal", lambda: True)
        declined = waggle(*touch, input="n\n").output
        assert "with no sandbox" in declined and "Nothing was run" in declined
        assert approvals.approved(home, root) == kept
        assert not (tmp_path / "ran").exists()

    def test_an_unfinished_or_damaged_run_is_kept_until_it_is_discarded(self, root, home, waggle):
        begin(Repository.at(root), home, "First")
        assert "An unfinished run is here: “First”" in waggle("Second").output
        with Folder(root).journal_file.open("a") as file:
            file.write("nonsense\n")
        assert "is damaged" in waggle().output
        assert waggle("--discard").exit_code == 0
        assert "First" in (root / ".swarm/earlier/001/journal.jsonl").read_text()
        begin(Repository.at(root), home, "Second")
        assert "What I need from you" in waggle("--stop").output
