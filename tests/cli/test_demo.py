import pytest

from tests.server import Tab


@pytest.mark.slow
def test_the_demo_apps_are_built_from_their_recordings_once_and_keep_their_data(own_server):
    own_server.start("demo")
    assert own_server.log.read_text().count("replayed from recorded answers") == 2
    assert Tab(own_server, "chat").feeds["messages"] == []
    ann = Tab(own_server, "todo")
    assert ann.do("AddTaskHoney", text="Water the plants") is None
    own_server.kill()
    own_server.start("demo")
    assert "Building" not in own_server.log.read_text()
    assert [task["text"] for task in Tab(own_server, "todo", ann.cookies).feeds["tasks"]] == ["Water the plants"]
