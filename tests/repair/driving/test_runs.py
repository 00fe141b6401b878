import json
import os
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from apps.client.engine import sources
from apps.git.errors import GitError
from apps.git.repository import Repository
from apps.repair import approvals
from apps.repair.beginning import begin
from apps.repair.driver import Driver
from apps.repair.rules.state import PHASES
from apps.repair.setup import Limits
from apps.repair.spending import spent
from apps.repair.status import read_status
from apps.repair.tray import Tray
from apps.repair.workshop.reading import Reader
from tests.git.forge import belongings, commit, git
from tests.llm.service import Fails, Says
from tests.repair.driving.seats import ANSWERS, GOAL, answer_to, answering, edit
from tests.repair.workshop.bench import COMMANDS, PRICES, UNITTEST, is_running, until

pytestmark = pytest.mark.slow

WAGGLE = {"PYTHONPATH": str(Path(__file__).parents[3])}
APPROVED = ("--yes", "--tests", shlex.join(UNITTEST))


def opened(root, home, commands=COMMANDS, **options):
    begin(Repository.at(root), home, GOAL, **options)
    if commands:
        approvals.approve(home, root, approvals.Approval(commands=commands, push=True))
    return Tray(root)


@contextmanager
def driving(root, home, **options):
    driver = Driver(Repository.at(root), home, **options)
    with ThreadPoolExecutor() as threads:
        ended = threads.submit(driver.run)
        try:
            yield ended
        finally:
            driver.interrupt()
        ended.result()


def test_a_run_that_is_killed_in_every_phase_ends_the_same_and_asks_nothing_twice(root, home, forge):
    (root / "notes.txt").write_text("unsaved")
    tray, before = opened(root, home), belongings(root)
    with answering(root) as cards:
        argv = [sys.executable, "-P", str(Path(__file__).with_name("dying.py"))]
        lives = subprocess.run(argv, env=os.environ | WAGGLE, capture_output=True, text=True, timeout=300)
    assert (lives.returncode, lives.stderr) == (0, "")
    assert set(lives.stdout.split()) == set(PHASES)
    repair = tray.repair()
    assert (repair.ending.outcome, repair.ending.checked) == ("converged", True)
    assert Counter(card.role for card in cards) == dict.fromkeys(ANSWERS, 1) | {"critic": 2, "reviewer": 2}
    assert spent(repair.journal).calls == len(cards)
    [pull] = forge.pulls
    assert "sum(prices)" in git(forge.bare, "show", f"{pull['headRefName']}:{PRICES}")
    assert belongings(root) == before
    assert git(root, "status", "--porcelain") == "?? notes.txt"
    assert Repository(root).worktrees() == [root]
    assert not list(home.folder.glob("worktrees/*/*"))
    events = [json.loads(line) for line in (root / ".swarm/events.jsonl").read_text().splitlines()]
    assert [event["data"]["name"] for event in events if event["type"] == "phase.entered"] == list(PHASES)
    assert (root / ".swarm/learnings.md").read_text().count("Tests use unittest.") == 1


def test_a_straying_fixer_is_refused_amid_a_dirty_tree_failing_tests_and_no_remote(root, waggle):
    failing = "import unittest\nclass Old(unittest.TestCase):\n    def test_old(self): self.fail()\n"
    commit(root, {"tests/test_old.py": failing})
    git(root, "remote", "remove", "origin")
    (root / PRICES).write_text("half written")
    before = belongings(root)
    with answering(root, fixer=ANSWERS["fixer"] + edit("tests/test_old.py", "import unittest", "")) as cards:
        result = waggle(GOAL, "--push", *APPROVED)
    assert result.exit_code == 0
    assert "not one of the declared files" in [card for card in cards if card.role == "fixer"][1].text
    [fix] = Tray(root).repair().state.fixes.values()
    assert git(root, "show", f"{fix.branch}:tests/test_old.py") == failing.strip()
    for line in ("not committed", "before any change", "has no remote", "What I need from you"):
        assert line in result.output.partition("Calls: 12.")[2]
    assert belongings(root) == before


def test_lent_models_answer_by_tier_and_one_that_fails_is_passed_over(root, home, service):
    class Scripted:
        def send(self, handler):
            fails = handler.body["model"] == "small"
            (Fails(400) if fails else Says(answer_to(handler.body["messages"][-1]["content"]))).send(handler)

    service.script = [Scripted()] * 30
    tiers = {"small": "economy", "writer": "frontier", "judge": "frontier"}
    models = tuple(sources.Model(name, 100_000, tier) for name, tier in tiers.items())
    sources.keep(home, sources.Source("mine", "custom", "local", "openai_chat", models, service.url))
    opened(root, home)
    with driving(root, home) as ended:
        repair = ended.result(120)
    by_role = {card.role: card.model for card in repair.cards}
    assert service.requests[0].body["model"] == "small"
    assert (by_role["scout"], by_role["fixer"], by_role["reviewer"]) == ("writer", "writer", "judge")
    cost = spent(repair.journal)
    assert (cost.calls, cost.tokens_in, cost.tokens_out, cost.estimated) == (11, 11_000, 2200, False)


def test_the_person_approves_answers_pauses_and_stops(root, home, waggle):
    tray = opened(root, home, None, limits=Limits(calls=1))
    with driving(root, home) as ended:
        until(lambda: read_status(tray.folder).proposal)
        assert not any(entry.kind == "result" for entry in tray.folder.journal())
        assert "already going on" in waggle("--discard").output
        approvals.approve(home, root, approvals.Approval(commands=COMMANDS))
        [card] = until(tray.cards)
        assert f"{card.name}.card" in waggle("--status").output
        (tray.folder.cards / f"{card.name}.answer").write_text(ANSWERS["scout"])
        [question] = until(lambda: tray.repair().questions).values()
        assert (question.kind, tray.cards()) == ("money", [])
        assert waggle("--answer", "maybe").exit_code == 2
        waggle("--pause")
        waggle("--answer", "1")
        until(lambda: read_status(tray.folder).most_calls == 2)
        assert tray.cards() == []
        tray.resume()
        assert until(tray.cards)[0].role == "planner"
        assert "What I need from you" in waggle("--stop").output
        assert ended.result(120).ending.outcome == "stopped"
    assert tray.cards() == []


def test_a_problem_that_nobody_could_settle_is_not_a_success(root, waggle):
    with answering(root, investigator="!verdict unsure\n!cause No test can tell."):
        result = waggle(GOAL, *APPROVED)
    assert (result.exit_code, "Not settled: 1" in result.output) == (1, True)


def test_a_second_answer_is_set_aside_and_a_misnamed_one_is_pointed_out_once(root, home):
    tray, lines = opened(root, home), []
    with driving(root, home, say=lines.append):
        [card] = until(tray.cards)
        tray.answer(card.name, ANSWERS["scout"])
        until(lambda: [each for each in tray.cards() if each.role == "planner"])
        for name in ("planner", card.name):
            (tray.folder.cards / f"{name}.answer").write_text("!none")
        until((tray.folder.unused / f"{card.name}.answer").exists)
        tray.answer(tray.cards()[0].name, ANSWERS["planner"])
        until(lambda: [each for each in tray.cards() if each.role == "investigator"])
    assert [path.name for path in tray.folder.cards.glob("*.answer")] == ["planner.answer"]
    assert [sum(words in line for line in lines) for words in ("already answered", "planner.answer")] == [1, 1]


def test_a_failure_of_git_is_a_question_and_the_work_is_tried_again(root, home, monkeypatch):
    def fail(*_arguments):
        raise GitError("The disk is full.")

    tray = opened(root, home)
    with monkeypatch.context() as patch:
        patch.setattr(Reader, "sizes", fail)
        with driving(root, home):
            [(request, question)] = until(lambda: tray.repair().questions).items()
    assert "The disk is full." in question.text
    tray.decide(request, "Try again")
    with driving(root, home):
        assert until(tray.cards)[0].role == "scout"


@pytest.mark.parametrize("end", ["kill", "terminate"])
def test_ending_the_command_while_tests_hang_leaves_nothing_behind(root, home, waggle, tmp_path, end):
    pid = tmp_path / "pid"
    opened(root, home, {"tests": ("sh", "-c", f"sleep 600 & echo $! > {pid}; wait")})
    argv = [sys.executable, "-m", "apps.cli", "repair", "--no-page"]
    with subprocess.Popen(argv, env=os.environ | WAGGLE, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as command:
        try:
            sleeper = int(until(lambda: pid.exists() and pid.read_text()))
        finally:
            getattr(command, end)()
        assert (b"nothing is lost" in command.stdout.read()) == (end == "terminate")
    until(lambda: not is_running(sleeper))
    with answering(root, scout="!none", planner="!none"):
        result = waggle("--timeout", "1", "--yes")
    assert "ran out of time" in result.output
    assert Repository(root).worktrees() == [root]
