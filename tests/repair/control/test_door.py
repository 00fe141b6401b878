"""The repair tools: under the official client on a real `waggle mcp`, and alone."""

import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from mcp import MCPError

from apps.client.home import Home
from apps.repair import approvals
from apps.repair.approvals import Approval
from apps.repair.door.allowing import allowed_root, set_allowed
from apps.repair.door.session import Session
from apps.repair.door.skill import NAME, skill_text
from apps.repair.door.tools import TOOLS
from apps.repair.rules.repair import Repair
from apps.repair.rules.wants import Question
from apps.repair.tray import Tray
from apps.skills.documents import read_skill
from tests.client.mcp.stdio import WAGGLE, agent_at, environment
from tests.git.forge import belongings, git
from tests.repair.rules.pretend import FILES, GOAL, answer, problems
from tests.repair.workshop.bench import until
from tests.server import ROOT

PYTEST = (sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-q")
COMMANDS = Approval(commands={"tests": PYTEST, "one-test": (*PYTEST, "{file}")})


def waggle(home, folder, *words):
    env = environment(home) | {"PYTHONPATH": str(ROOT), "CLAUDE_CONFIG_DIR": ""}
    return subprocess.run([*WAGGLE, *words], cwd=folder, env=env, capture_output=True, text=True, input="")


def staff(agent, most=100):
    """As the Skill says. Gives the names of the cards that were answered, and the last thing that it was told."""
    answered = []
    while "has ended" not in (said := agent.do("repair_next")) and len(answered) < most:
        assert "Open cards" in said or "again" in said, said
        for name, role in re.findall(r"^- (\S+): (\w+), \w+ tier", said, re.M):
            card = SimpleNamespace(role=role, text=agent.do("repair_card", card=name))
            reply = problems("total") if role == "planner" else answer(card)
            agent.do("repair_submit", card=name, text=reply, model=role, fresh=role != "scribe")
            answered.append(name)
    return answered, said


@pytest.mark.slow
def test_an_agent_starts_staffs_and_resumes_a_run_only_where_it_is_allowed(forge, tmp_path):
    root, home = forge.clone(files=FILES), tmp_path / "home"
    before, tray, allow = belongings(root), Tray(root), ("mcp", "repairs", "allow", "--agent=claude", "--agent=codex")
    with agent_at(home, root / "till") as agent:
        assert "--yes" in waggle(home, root, *allow).stderr
        assert not TOOLS.keys() & agent.tools.keys()
        with pytest.raises(MCPError):
            agent.call("repair_start", goal=GOAL)
        assert "Restart your agent" in waggle(home, root, *allow, "--yes").stdout
        for folder in (".claude", ".agents"):
            assert (home / folder / "skills" / NAME / "SKILL.md").read_text() == skill_text()
        assert TOOLS.keys() <= agent.tools.keys()

        assert "has started" in agent.do("repair_start", goal=f"--yes {GOAL}", sources=["till/sums.py"])
        assert "Only your user can approve" in (said := agent.do("repair_next")) and "127.0.0.1" not in said
        assert "is unfinished" in agent.refused("repair_start", goal="Something else")
        assert approvals.approved(Home(home), root) is None
        approvals.approve(Home(home), root, COMMANDS)
        first, _said = staff(agent, most=2)
        assert "not open" in agent.refused("repair_submit", card=first[0], text="Again")
    until(lambda: not tray.folder.is_driven)

    with agent_at(home, root) as agent:
        assert "Resume it" in agent.do("repair_next")
        assert "has resumed" in agent.do("repair_start")
        rest, handoff = staff(agent)
        assert "p1 (fixed): total is wrong" in agent.do("repair_status")
        waggle(home, root, "mcp", "repairs", "forbid")
        assert not TOOLS.keys() & agent.tools.keys()
    assert first + rest == [card.name for card in tray.repair().cards]
    assert f"Answers from a fresh sub-agent, by the coding agent's own word: {len(first + rest) - 1}." in handoff
    assert "so not independent: 1." in handoff and "What I need from you" in handoff
    [fix] = tray.repair().state.fixes.values()
    assert "return sum(prices)\n" in git(root, "show", f"{fix.branch}:till/sums.py")
    assert belongings(root)[0] == before[0]


@pytest.mark.parametrize(
    ("kind", "is_relayed"), [("money", False), ("destructive", False), ("design", True), ("hard_blocker", True)]
)
def test_an_agent_cannot_decide_on_money_or_destruction(tmp_path, kind, is_relayed):
    repair, tray = Repair.open("Mend it", "run1"), Tray(tmp_path)
    asked = repair.ask(Question(kind=kind, text="Well?", options=("yes", "no")))
    tray.folder.make()
    tray.folder.rewrite(repair.journal)
    with tray.folder.lock():
        assert ("repair_decide" in Session(Home(tmp_path), tmp_path).repair_next()) == is_relayed
    reply = Session(Home(tmp_path), tmp_path).carry_out("repair_decide", {"question": asked.seq, "option": "yes"})
    assert reply.is_error != is_relayed
    assert [message.author for _path, message in tray.arrived()] == ["coding agent"] * is_relayed


@pytest.mark.parametrize(
    "given", [{}, {"goal": "a\0b"}, *({"goal": "Mend it", "sources": [each]} for each in ("../notes", "link", "none"))]
)
def test_a_bad_start_begins_nothing(tmp_path, given):
    (root := tmp_path / "clone").mkdir()
    (tmp_path / "notes").write_text("Outside")
    (root / "link").symlink_to(tmp_path / "notes")
    reply = Session(Home(tmp_path), root).carry_out("repair_start", given)
    assert reply.is_error and re.search("no run to resume|plain text|not a file in this", reply.text)


def test_a_repository_inside_an_allowed_one_is_not_allowed(tmp_path):
    home = Home(tmp_path / "home")
    for folder in (".git", "src", "vendor/.git"):
        (tmp_path / folder).mkdir(parents=True)
    set_allowed(home, tmp_path, is_allowed=True)
    assert [allowed_root(home, tmp_path / each) for each in ("src", "vendor")] == [tmp_path, None]


def test_the_skill_is_well_formed_and_names_only_real_tools():
    assert read_skill(skill_text()).name == NAME
    assert set(re.findall(r"repair_\w+", skill_text())) == TOOLS.keys() - {"repair_status"}
