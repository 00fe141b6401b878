import httpx2
import pytest

from tests.cli.test_launch import assert_audit_passes
from tests.server import Tab
from tests.services import eventually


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
@pytest.mark.parametrize("url", ["", "https://waggle.example"], ids=["local", "behind a proxy"])
def test_the_scripts_work_over_loopback_and_leave_a_sound_registry(own_server, url):
    def feed():
        headers = {"X-Forwarded-Proto": "https"} if url else {}
        return httpx2.get(f"{own_server.url}/p/replay-1/", headers=headers, trust_env=False).text

    own_server.environment["WAGGLE_URL"] = url
    own_server.start("demo")
    eventually(lambda: "Recorded answers" in feed() and "script-" in feed())
    own_server.kill()
    assert "script of the demo" not in own_server.log.read_text()
    assert_audit_passes(own_server)
