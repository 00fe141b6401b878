"""A release over live data, on a real server with tabs open."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.apps import dance, step, store
from tests.releases.versions import RENAME, RENAMED, TESTS, version
from tests.server import Tab, write_app


@pytest.mark.slow
def test_a_busy_app_is_migrated_with_no_acknowledged_write_lost_and_its_tabs_reload(server, tmp_path):
    goodbye = store("bye", "put", {"record": {"id": "last", "text": "goodbye"}})
    waits = {"StayDance": dance(step("wait", triggeredBy="__Terminate__"), goodbye, input="EmptyHoney")}
    slug = server.publish(version(dances=waits))
    ann, saved = Tab(server, slug), []
    assert ann.do("EmptyHoney") is None
    assert ann.do("GoHoney", id="first", text="first") is None

    def write_until_reloaded():
        while not ann.heard("reload"):
            ann.messages = []
            number = ann.post("GoHoney", {"id": f"n{ann.sent % 150}", "text": f"v{ann.sent}"})
            ann.until(lambda: ann.heard("reply") or ann.heard("reload"))
            saved.extend(number - 1 for reply in ann.heard("reply") if reply["error"] is None)

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write_until_reloaded)
        imported = server.try_import(write_app(tmp_path, version(RENAMED, migration=RENAME, files=TESTS)), slug)
        if imported.returncode:
            ann.close()
        assert imported.returncode == 0, imported.stdout + imported.stderr
        writing.result()

    assert "records are converted" in imported.stdout
    assert "1 action that is under way is stopped" in imported.stdout
    titles = {note["id"]: note["title"] for note in Tab(server, slug).feeds["notes"]}
    assert (titles["first"], titles["last"]) == ("FIRST", "GOODBYE")
    assert saved
    assert all(int(titles[f"n{number % 150}"].removeprefix("V")) >= number for number in saved)
