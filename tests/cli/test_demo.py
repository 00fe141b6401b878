import json

import httpx2
import pytest
from click.testing import CliRunner

from apps.accounts.owner import site_owner
from apps.cli.demo import RECORDINGS, replay
from apps.cli.main import main
from apps.records.exporting import export_folder
from tests.cli.test_launch import assert_audit_passes
from tests.server import Tab
from tests.services import PATIENCE, eventually


@pytest.mark.slow
def test_the_demo_apps_are_built_from_their_recordings_once_and_keep_their_data(own_server):
    own_server.start("demo", "--still")
    assert own_server.log.read_text().count("replayed from recorded answers") == 4
    assert "Scripts" not in own_server.log.read_text()
    assert Tab(own_server, "chat").feeds["messages"] == []
    ann = Tab(own_server, "todo")
    assert ann.do("AddTaskHoney", text="Water the plants") is None
    own_server.kill()
    own_server.start("demo", "--still")
    assert "Building" not in own_server.log.read_text()
    assert [task["text"] for task in Tab(own_server, "todo", ann.cookies).feeds["tasks"]] == ["Water the plants"]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("recording", sorted(RECORDINGS.iterdir()), ids=lambda folder: folder.name)
def test_an_exported_demo_passes_the_gate_with_its_weak_examples_until_it_is_edited(recording, tmp_path):
    def check():
        result = CliRunner().invoke(main, ["check", str(tmp_path), "--json"])
        return result.exit_code, json.loads(result.stdout)

    export_folder(replay(recording), tmp_path, by=site_owner())
    code, found = check()
    assert code == 0, [each for each in found["checks"] if not each["passed"]]
    if recording.name == "call":
        assert any("HangUpDance are weak" in each for each in found["report"]["noteworthy"])
        assert any("“Mark it ended” were skipped" in each for each in found["report"]["unchecked"])
        (dance := tmp_path / "dances/HangUpDance.dance.json").write_text(dance.read_text("utf-8") + " ", "utf-8")
        code, found = check()
        assert (code, [each["target"] for each in found["checks"] if not each["passed"]]) == (1, ["HangUpDance"])


@pytest.mark.slow
@pytest.mark.parametrize("url", ["", "https://waggle.example"], ids=["local", "behind a proxy"])
def test_the_scripts_work_over_loopback_and_leave_a_sound_registry(own_server, url):
    def feed():
        headers = {"X-Forwarded-Proto": "https"} if url else {}
        return httpx2.get(f"{own_server.url}/p/replay-1/", headers=headers, trust_env=False, timeout=PATIENCE).text

    own_server.environment["WAGGLE_URL"] = url
    own_server.start("demo")
    eventually(lambda: "Recorded answers" in feed() and "script-" in feed())
    own_server.kill()
    assert "script of the demo" not in own_server.log.read_text()
    assert_audit_passes(own_server)
