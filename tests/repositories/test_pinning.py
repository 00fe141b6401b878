"""`waggle pin` in real clones, and the whole way from there to audited commits."""

from functools import partial

import pytest
from click.testing import CliRunner

from apps.cli.pinning import pin
from apps.signing.client import Client
from tests.bridge.crossing import Crossing
from tests.git.forge import belongings, commit, git
from tests.identity.signing import TRANSPORT, URL
from tests.repositories.working import CENTS, CODE, FILES, GOAL, TESTS, TOTAL, suite

pytestmark = pytest.mark.slow


class Member(Crossing):
    def pin(self, *words, goal=GOAL, code=0):
        result = CliRunner().invoke(pin, [f"{URL}/p/{self.project.slug}/", goal, *words], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    def push(self, files):
        self.start = commit(self.clone, files)
        git(self.clone, "push", "-q", "origin", "main")


@pytest.fixture
def member(shop, forge, tmp_path, monkeypatch):
    monkeypatch.setenv("WAGGLE_KEYS", str(tmp_path / "keys"))
    monkeypatch.setattr("apps.signing.client.Client", partial(Client, transport=TRANSPORT))
    made = Member(shop, forge)
    made.push(FILES)
    monkeypatch.chdir(made.clone)
    return made


def test_two_cells_on_one_file_become_stacked_commits_that_pass_the_audit(shop, member):
    member.pin("--write", TOTAL, "--read", CENTS, "--yes")
    first = member.start
    member.push({"README.md": "The base has moved.\n"})
    assert "Pin it there with --branch cell-1" in member.pin("-w", TOTAL, "--yes", goal="Allow no list", code=1)
    member.pin("-w", TOTAL, "--branch", "cell-1", "--yes", goal="Allow no list")
    for number in "12":
        shop.press(act="approve_cell", cell=number)
    second = {TOTAL: CODE[TOTAL].replace("(prices) =>", "(prices = []) =>")}
    shop.play().play(tester=dict.fromkeys(TESTS, suite("No list", "total()", 0)), builder=second)
    member.run()
    (branch,) = member.branches
    assert git(member.forge.bare, "rev-parse", f"{branch}~2") == first
    for revision, files in ((f"{branch}~1", CODE), (branch, second)):
        assert git(member.forge.bare, "show", f"{revision}:{TOTAL}") == files[TOTAL].strip()
    assert member.audit() == set()


def test_it_pins_the_shared_commit_with_its_imports_and_leaves_the_clone_alone(shop, member, monkeypatch):
    member.push(CODE)
    commit(member.clone, {CENTS: "// Not pushed\n"})
    (member.clone / TOTAL).write_text("// Not committed\n")
    before = belongings(member.clone)
    monkeypatch.chdir(member.clone / "src")
    said = member.pin("--write", "total.js", "--write", "../new/", code=1)
    assert "Its members, their AIs" in said and f"are left out: {CENTS}, {TOTAL}" in said and shop.states == []
    member.pin("--write", "total.js", "--write", "../new/", "--yes")
    cell = shop.whole()
    assert (cell.commit, cell.scope, cell.pins) == (member.start, ["new/", TOTAL], FILES | CODE)
    assert belongings(member.clone) == before


def test_bad_input_gets_a_clear_line_and_sends_nothing(shop, member, monkeypatch, tmp_path):
    (member.clone / "link").symlink_to("src")
    member.push({"logo.png": b"\x89PNG\0", ".env": "A=1\n", "big.txt": "x" * 200_001})
    for words, told in [
        (["-w", "."], "cannot take the whole repository"),
        (["-w", "../outside.js"], "cannot be used as a path"),
        (["-w", "link/total.js"], "a link, a submodule"),
        (["-w", "logo.png"], "not a UTF-8 text file"),
        (["-w", "big.txt"], "200 KB in all"),
        (["-w", TOTAL, "-r", ".env"], "seems to hold a secret"),
        (["-w", TOTAL, "-r", "typo.js"], "typo.js is not in that commit"),
        (["-w", TOTAL, "--commit", "nowhere"], "no commit “nowhere”"),
        (["-w", TOTAL, "--branch", "No good"], "Name the branch"),
    ]:
        assert told in member.pin(*words, "--yes", code=1), words
    assert "goal" in member.pin("-w", TOTAL, "--yes", goal=" ", code=1).lower()
    monkeypatch.chdir(tmp_path)
    assert "not in a git repository" in member.pin("-w", TOTAL, "--yes", code=1)
    monkeypatch.setenv("WAGGLE_KEYS", str(tmp_path / "none"))
    assert "waggle key add" in member.pin("-w", TOTAL, "--yes", code=1)
    assert shop.states == []
