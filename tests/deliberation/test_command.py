import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from apps.cli.council import council
from apps.deliberation.folders import SHIPPED, shipped_names
from tests.deliberation.making import edited
from tests.llm.service import KEY, Fails, Says, Service

AGREES = Says("**!propose** #924. ^1 By the formula.")


def waggle(*words, key=KEY):
    env = {"WAGGLE_COUNCIL_KEY": key, "OPENAI_API_KEY": "sk-for-another-address"}
    return CliRunner().invoke(council, list(map(str, words)), env=env, catch_exceptions=False)


def copied(name, folder, change):
    shutil.copytree(SHIPPED / name, folder)
    (folder / "hive.json").write_text(edited(name, change)["hive.json"])
    return folder


@pytest.fixture
def service():
    with Service() as running:
        yield running


@pytest.fixture
def live(service, tmp_path):
    def run(*more, command=("run", "review-board", "--question", "Routes?"), model="m", key=KEY):
        how = ["--live", "--address", service.url, "--model", model, "--keep", tmp_path / "kept", "--json"]
        return waggle(*command, *how, *more, key=key)

    return run


def test_the_published_table_is_reproduced():
    rows = json.loads(
        waggle("compare", "math-panel", "math-swarm", "--seeds", 50, "--policy", "classic", "--json").stdout
    )
    assert all(row.pop("ms_per_episode") > 0 for row in rows)
    assert rows == [
        {"package": "single-seat", "accuracy": 0.64, "converged": 1, "turns": 2},
        {"package": "math-panel", "accuracy": 0.58, "converged": 0.72, "turns": 8.62},
        {"package": "math-swarm", "accuracy": 0.98, "converged": 1, "turns": 84.9},
    ]


def test_the_table_shows_wrong_answers_and_says_that_it_is_a_simulation():
    text = waggle("compare", "math-panel", "review-board", "--policy", "classic").stdout
    assert "0.580 (0.442-0.706)  0.140 (0.070-0.262)" in text
    assert "This is a simulation" in text


@pytest.mark.parametrize("name", shipped_names())
def test_every_package_shows_and_runs(name):
    assert f"({name})" in waggle("show", name).stdout
    assert json.loads(waggle("show", name, "--json").stdout)["id"] == name
    assert "The council " in waggle("run", name).stdout
    assert waggle("run", name, "--json", "--seed", 4).stdout == waggle("run", name, "--json", "--seed", 4).stdout


def test_a_diagram_keeps_names_as_text(tmp_path):
    folder = copied("incident-response", tmp_path / "p", lambda manifest: manifest["desks"][0].update(name='"]\n<b>'))
    lines = waggle("show", folder, "--mermaid").stdout.splitlines()
    assert lines[1] == '  subgraph triage["#34;#93; #60;b#62;"]'
    assert lines[-3:] == ["  triage --> fixers", "  triage -. refer .-> fixers", "  fixers -. refer .-> triage"]


@pytest.mark.parametrize("command", ["show", "run", "compare"])
def test_an_invalid_package_is_refused_with_its_file_and_field(command, tmp_path):
    folder = copied("review-board", tmp_path / "p", lambda manifest: manifest["seats"][1].update(role="poet"))
    result = waggle(command, folder, "--json")
    assert (result.exit_code, json.loads(result.stdout)["field"]) == (2, "seats[1].role")
    assert "hive.json: seats[1].role: “poet”" in result.stderr


@pytest.mark.slow
def test_it_needs_no_django_and_no_model_library():
    code = (
        "import sys; from apps.cli.main import main; main(['council', 'run', 'math-panel'], standalone_mode=False); "
        "sys.exit(any(name in sys.modules for name in ('django', 'openai', 'httpx2')))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=SHIPPED.parents[2]).returncode == 0


def test_a_live_run_keeps_every_request_answer_and_cost(live, service, tmp_path):
    service.script = [AGREES] * 4
    run = json.loads(live("--prices", 2, 10, "--max-tokens", 500).stdout)
    assert (run["outcome"], run["topic"]) == ("converged", "924")
    assert run["usage"] == {"calls": 4, "tokens_in": 4000, "tokens_out": 800, "is_estimate": False, "cost": 0.016}
    lines = [json.loads(line) for line in (tmp_path / "kept/calls.ndjson").read_text().splitlines()]
    sent = sorted(request.body["messages"][0]["content"] for request in service.requests)
    assert sorted(line["text"] for line in lines if line["type"] == "request") == sent
    assert [line["text"] for line in lines if line["type"] == "answer"] == [AGREES.text] * 4
    for request in service.requests:
        assert set(request.body) == {"model", "messages", "stream", "stream_options", "max_tokens"}
        assert (request.body["max_tokens"], request.headers["Authorization"]) == (500, f"Bearer {KEY}")
    assert not any(KEY in path.read_text() for path in (tmp_path / "kept").iterdir())


@pytest.mark.parametrize(
    ("cap", "calls", "topic"),
    [(("--max-calls", 2), 0, None), (("--max-calls", 3), 3, "924"), (("--max-total-tokens", 5000), 0, None)],
)
def test_a_round_that_a_cap_cannot_fill_is_not_begun(live, service, cap, calls, topic):
    service.script = [AGREES] * 4
    run = json.loads(live(*cap).stdout)
    assert (run["outcome"], run["topic"], run["unverified"]) == ("exhausted", topic, bool(topic))
    assert len(service.requests) == calls
    assert (json.loads(live().stdout)["outcome"], len(service.requests)) == ("converged", 4)


@pytest.mark.slow
def test_a_refused_key_loses_nothing(live, service):
    service.script = [AGREES, AGREES, Fails(401)]
    stopped = live()
    assert stopped.exit_code == 1
    assert "refused the key" in stopped.stderr
    assert live("--policy", "classic").exit_code == 2
    service.script = [AGREES] * 2
    run = json.loads(live().stdout)
    assert (run["topic"], run["turns"], run["usage"]["calls"]) == ("924", 4, 5)


@pytest.mark.slow
def test_a_busy_service_is_asked_again_and_half_a_number_is_no_vote(live, service):
    busy = Fails(429, headers={"retry-after-ms": "1"})
    service.script = [busy, Says("!propose #92", ending="length"), AGREES, AGREES, AGREES]
    run = json.loads(live().stdout)
    assert (run["topic"], run["turns"], run["usage"]["calls"]) == ("924", 4, 5)
    assert not any(entry["text"] == "!propose #92" for entry in run["journal"])


def test_a_model_that_searches_needs_every_seat_to_be_granted_the_web(live, service, tmp_path):
    assert (live(model="m:online").exit_code, service.requests) == (2, [])

    def grant(manifest):
        for seat in manifest["seats"]:
            seat["tools"] = {"allow": ["web_search"]}

    service.script = [AGREES] * 4
    command = ("run", copied("review-board", tmp_path / "p", grant), "--question", "Routes?")
    assert live(command=command, model="m:online").exit_code == 0


@pytest.mark.slow
def test_a_services_usual_key_goes_to_no_other_address(live, service):
    service.script = [AGREES] * 4
    live("--service", "openai", key=None)
    assert [request.headers["Authorization"] for request in service.requests] == [None] * 4


@pytest.mark.slow
def test_a_live_comparison_drops_the_seed_that_the_cap_cut_short(live, service):
    service.script = [AGREES] * 12
    rows = json.loads(live("--seed", 2, "--max-calls", 12, command=("compare", "math-panel")).stdout)
    assert [(row["accuracy"], row["turns"]) for row in rows] == [(1, 2), (1, 6)]
