"""A real `waggle mcp`, under the official client."""

import json
import re
import signal
import subprocess
import sys

import pytest
from mcp import MCPError

from apps.client import projects
from apps.client.home import Home
from apps.llm.reader import read_answer
from apps.signing.keys import PrivateKey
from tests.client.mcp.stdio import WAGGLE, Owner, agent_at, environment
from tests.server import ROOT
from tests.services import free_port

EIGHT = {f"swarm_{each}" for each in ("join", "next", "submit", "decompose", "status", "leave", "journal")}
EIGHT |= {"hive_board"}
RECORDING = ROOT / "apps/cli/recordings/todo"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def recorded(role):
    return next(RECORDING.glob(f"*-{role}.txt")).read_text("utf-8")


@pytest.mark.slow
def test_an_owners_agent_takes_a_project_from_a_sentence_to_its_preview(own_server, tmp_path):
    owner, home = Owner(own_server.start()), tmp_path / "home"
    assert "may now start private projects" in owner.allow_agent(home)
    assert "mcp_servers.waggle" in (home / "codex/config.toml").read_text()
    goal = json.loads((RECORDING / "recording.json").read_text())["goal"]
    with agent_at(home) as agent:
        assert set(agent.tools) == EIGHT | {"swarm_create"}
        slug = re.search(r"/p/([-\w]+)/", agent.do("swarm_create", goal=goal, model="Recorded 1"))[1]
        assert "role is scout" in agent.do("swarm_next")
        assert "Not sent" in agent.do("swarm_submit", files={"plan.json": "{"})
        assert "Accepted" in agent.do("swarm_submit", text=recorded("scout"))
        link = re.search(r"approve or correct it, at (\S+)", agent.do("swarm_next"))[1]
        assert 'value="approve"' in owner.get(link).text
        owner.approve(slug)
        roles = []
        while role := re.search(r"role is (\w+)", said := agent.do("swarm_next")):
            roles.append(role[1])
            files = read_answer(recorded(role[1])).files
            assert "Accepted" in agent.do("swarm_submit", files=files, discoveries=[f"Noted by the {role[1]}."])
        assert set(roles) == {"architect", "tester", "builder", "reviewer"}, said
        assert 'id="setup"' in owner.get(re.search(r"The preview is at (\S+)", said)[1]).text
        assert "Noted by the architect." in agent.do("hive_board")
        assert '"next": "publish"' in agent.do("swarm_status")
        assert agent.do("swarm_journal", count=200).count('"accepted"') == len(roles) + 1
        subprocess.run([*WAGGLE, "mcp", "forbid", owner.url], cwd=ROOT, env=environment(home), check=True)
        assert set(agent.tools) == EIGHT
    project = owner.get(f"/api/v1/projects/{slug}/").json()
    assert (project["app"], project["listing"]) == (None, "private")
    report = owner.get(f"/api/v1/projects/{slug}/offer/").json()["report"]
    assert "not an independent check" in report["independence"]
    assert "Traceback" not in own_server.log.read_text()


@pytest.mark.parametrize("mode", ["legacy", pytest.param("auto", marks=pytest.mark.slow)])
def test_bad_input_is_explained_and_the_server_goes_on(tmp_path, mode):
    home, site = Home(tmp_path), f"http://127.0.0.1:{free_port()}"
    with agent_at(tmp_path, mode=mode) as agent:
        assert set(agent.tools) == EIGHT and "strangers" in agent.client.instructions
        assert "waggle join" in agent.refused("swarm_join", project=f"{site}/p/sums/")
        assert "swarm_join first" in agent.refused("swarm_next")
        assert "maximum: 200" in agent.refused("swarm_journal", count=201)
        assert "'file' was unexpected" in agent.refused("swarm_submit", file="x")
        with pytest.raises(MCPError, match="no such tool"):
            agent.call("swarm_create", goal="An app")
        home.keyring.keep(PrivateKey.generate(), site)
        projects.choose(home, projects.Chosen(site, "sums", "Sums", is_private=False))
        assert "cannot be reached" in agent.refused("swarm_join")
        home.path("settings").write_text("{")
        assert "settings.json is damaged" in agent.refused("swarm_status")
        assert "nothing yet" in agent.do("swarm_journal", count=None)


@pytest.mark.parametrize("ending", [None, signal.SIGINT], ids=["end of input", "Ctrl-C"])
def test_it_starts_without_django_outlives_noise_and_ends_quietly(tmp_path, ending):
    line = [sys.executable, "-X", "importtime", "-m", "apps.cli", "mcp"]
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (tmp_path / "errors").open("w") as errors,
        subprocess.Popen(line, cwd=ROOT, env=environment(tmp_path), stderr=errors, **pipes) as process,
    ):
        print("not JSON", hello, sep="\n", file=process.stdin, flush=True)
        reply = next(each for each in map(json.loads, process.stdout) if each.get("id") == 1)
        process.send_signal(ending) if ending else process.stdin.close()
        assert process.wait(60) == 0
    assert reply["result"]["serverInfo"]["name"] == "waggle"
    said = (tmp_path / "errors").read_text()
    loaded = {each.rpartition("|")[2].strip().partition(".")[0] for each in said.splitlines()}
    assert "mcp" in loaded and not loaded & {"django", "celery", "wasmtime"} and "Traceback" not in said
