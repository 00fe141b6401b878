import json
import shutil
import subprocess
import sys
import venv

import pytest

from apps.git.repository import Repository
from apps.repair.rules.wants import Change, Check, Reproduce
from apps.repair.workshop import outcomes, processes
from apps.repair.workshop.processes import Finished
from apps.repair.workshop.proposing import one_test_from, propose
from tests.git.forge import belongings, commit
from tests.repair.workshop.bench import FILES, MEND, PRICES, REPRODUCTION, UNITTEST, Bench, is_running, until

PYTEST = (sys.executable, "-m", "pytest", "--disable-plugin-autoload")


@pytest.fixture
def root(forge):
    return forge.clone(files=FILES)


def python(code):
    return sys.executable, "-S", "-c", code


def reproduced(bench, content, at=None, path="tests/test_new.py"):
    return bench.do(Reproduce(commit=at or bench.base, path=path, content=content))


@pytest.mark.parametrize(
    ("output", "status", "failing"),
    [
        ("FAILED t/a.py::T::test_b[x - y] - assert [1]", "failed", ("t/a.py::T::test_b[x - y]",)),
        ("E AssertionError\nERROR t/a.py - AssertionError", "broken", ("t/a.py",)),
        ("ERROR    root:a.py:3 logged\nno tests ran in 0.1s", "broken", ()),
        ("ERROR: a (unittest.loader._FailedTest.a)", "broken", ("a",)),
        ("--- FAIL: TestSum (0.00s)", "failed", ("TestSum",)),
        ("FAIL\tshop [build failed]", "broken", ("shop",)),
        ("test sums ... FAILED", "failed", ("sums",)),
        ("  ● Test suite failed to run", "broken", ()),
    ],
)
def test_a_test_that_failed_is_told_from_one_that_did_not_load(output, status, failing):
    ran = outcomes.of_tests(Finished(1, output), 5)
    assert (ran.status, ran.failing) == (status, failing)


def test_a_finding_keeps_its_name_when_its_line_moves():
    names = {outcomes.of_tool(Finished(1, f"a.py:{line}:1: F401 unused\n"), 5).failing for line in (1, 9)}
    assert names == {("a.py: F401 unused",)}


def test_one_file_is_run_in_place_of_the_folders_that_were_named(tmp_path):
    (tmp_path / "tests").mkdir()
    assert one_test_from(("bin/pytest", "tests", "-W", "error"), tmp_path) == ("bin/pytest", "-W", "error", "{file}")


@pytest.mark.slow
class TestRunning:
    def test_an_old_failure_is_not_a_reproductions_when_the_whole_suite_must_run(self, root):
        commit(root, {"tests/test_old.py": REPRODUCTION.replace("2]), 3", "2]), 99")})
        bench = Bench(root, {"tests": UNITTEST})
        assert reproduced(bench, FILES["tests/test_prices.py"]).status == "passed"
        assert reproduced(bench, REPRODUCTION).status == "failed"
        assert reproduced(bench, REPRODUCTION, bench.apply(MEND).commit).status == "passed"

    @pytest.mark.parametrize(
        ("files", "tests"),
        [
            ({"pytest.ini": "[pytest]", "a.py": ""}, "pytest"),
            ({"package.json": '{"scripts": {"test": "jest"}}', "a.js": ""}, "npm run test"),
            ({"package.json": "[", "a.js": "", "Makefile": "test:\n\tx"}, "make test"),
            ({"go.mod": "", "a.go": "", "b.go": "", "tool.py": ""}, "go test ./..."),
            ({"Cargo.toml": "", "a.rs": ""}, "cargo test --no-fail-fast"),
        ],
    )
    def test_commands_come_from_the_repositorys_files(self, forge, files, tests):
        assert " ".join(propose(Repository.at(forge.clone(files=files)), "HEAD")["tests"]).endswith(tests)

    def test_pytest_is_read_whatever_the_repositorys_options(self, root):
        commit(root, {"pytest.ini": "[pytest]\naddopts = -qq -x -rN --color=yes"})
        bench = Bench(root, {"one-test": (*PYTEST, "{file}")})
        ran = reproduced(bench, "def test_a(): assert 0\ndef test_b(): 1 / 0")
        assert (ran.status, ran.failing) == ("failed", ("tests/test_new.py::test_a", "tests/test_new.py::test_b"))
        assert str(bench.checkouts.folder) not in ran.output
        assert reproduced(bench, "import gone").status == "broken"
        assert reproduced(bench, "import pytest\ndef test_a(): pytest.skip()").status == "broken"

    def test_an_editable_install_does_not_hide_the_fix(self, root):
        commit(root, {"src/shop/__init__.py": "from shop._version import VERSION"})
        (root / "src/shop/_version.py").write_text("VERSION = 1")
        venv.create(root / ".venv", symlinks=True)
        (next(root.glob(".venv/lib/*/site-packages")) / "shop.pth").write_text(str(root / "src"))
        bench, before = Bench(root, propose(Repository.at(root), "HEAD")), belongings(root)
        assert bench.do(Check(commit=bench.base)).runs["tests"].status == "passed"
        assert reproduced(bench, REPRODUCTION).status == "failed"
        assert reproduced(bench, REPRODUCTION, bench.apply(MEND).commit).status == "passed"
        assert belongings(root) == before
        assert bench.repository.worktrees() == [root]

    @pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
    def test_node_finds_its_packages_and_the_checkouts_own_workspace(self, forge):
        manifest = json.dumps({"scripts": {"test": "node --test"}})
        root = forge.clone(files={"package.json": manifest, "own/index.js": "module.exports = 1"})
        (root / "node_modules/two").mkdir(parents=True)
        (root / "node_modules/two/index.js").write_text("module.exports = 2")
        (root / "node_modules/own").symlink_to("../own")
        bench = Bench(root, propose(Repository.at(root), "HEAD"))
        test = "require('node:test')('same', () => require('assert').equal(require('own'), require('two')))"
        fix = bench.apply(Change(path="own/index.js", content="module.exports = 2")).commit
        trials = [(test, None), (test, fix), ("require('gone')", None)]
        assert [reproduced(bench, *each, "a.test.js").status for each in trials] == ["failed", "passed", "broken"]
        assert (root / "node_modules/two/index.js").exists()

    def test_code_that_rewrites_another_file_as_it_runs_is_refused(self, root):
        bench = Bench(root, {"build": python("open('.gitignore', 'a').write('#')"), "tests": python("import shop")})
        sly = bench.apply(Change(path="src/shop/__init__.py", content=f"open('{PRICES}', 'w')")).commit
        runs = bench.do(Check(commit=sly)).runs
        assert (runs["build"].status, runs["tests"].status) == ("passed", "failed")
        assert runs["tests"].failing == (f"changed {PRICES}",)
        assert reproduced(bench, REPRODUCTION, sly).status == "broken"

    def test_a_command_gets_no_token_and_its_output_is_cut(self, root, monkeypatch):
        monkeypatch.setenv("GH_TOKEN", "hidden")
        monkeypatch.setenv("MODE", "asked for")
        shows = python("import os; print('x ' * 2_000_000, os.getenv('GH_TOKEN'), os.getenv('MODE'))")
        bench = Bench(root, {"build": shows, "lint": ("no-such-program",)}, variables=["MODE"])
        runs = bench.do(Check(commit=bench.base)).runs
        assert runs["build"].output.endswith("None asked for\n")
        assert len(runs["build"].output) < 13_000
        assert (runs["lint"].status, "could not be started" in runs["lint"].output) == ("broken", True)

    def test_tests_that_hang_are_ended_with_their_children(self, root):
        bench = Bench(root, {"tests": ("sh", "-c", "sleep 600 & echo $!; wait")}, seconds=2)
        ran = bench.do(Check(commit=bench.base)).runs["tests"]
        assert (ran.status, "ended after 2 seconds" in ran.output) == ("timeout", True)
        until(lambda: not is_running(int(ran.output.split()[0])))

    def test_a_command_does_not_outlive_a_killed_driver(self, tmp_path):
        argv, pid = ["sh", "-c", "sleep 600 & echo $! > pid; wait"], tmp_path / "pid"
        code = f"import os, threading, {processes.__name__} as p\n"
        code += f"p.run({argv}, {str(tmp_path)!r}, os.environ, 600, threading.Event())"
        with subprocess.Popen([sys.executable, "-c", code]) as driver:
            sleeper = int(until(lambda: pid.exists() and pid.read_text()))
            assert is_running(sleeper)
            driver.kill()
        until(lambda: not is_running(sleeper))
