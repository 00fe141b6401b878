"""Migrates 100,000 records while a tab keeps writing, and times how long that tab and another app's had to wait."""

import time
from concurrent.futures import ThreadPoolExecutor

from tests.apps import dance, shape, store
from tests.releases.versions import RENAME, RENAMED, TESTS, version
from tests.server import Server, Tab

RECORDS, AT_ONCE = 100_000, 1000
FILL = {
    "dances": {"FillDance": dance(store("fill", "put", {"records": "${input.notes}"}), input="FillHoney")},
    "honey": {"FillHoney": shape("notes", notes={"type": "array", "items": {"$ref": "NoteHoney"}})},
}


def longest_wait(tab, busy):
    """Seconds. A reload ends a wait as a reply does."""
    longest = 0
    while busy() and not tab.heard("reload"):
        tab.messages, start = [], time.perf_counter()
        tab.post("GoHoney", {"id": "busy", "text": f"edit {tab.sent}"})
        tab.until(lambda: tab.heard("reply") or tab.heard("reload"))
        longest = max(longest, time.perf_counter() - start)
        time.sleep(0.02)
    return round(longest, 1)


def run(scratch):
    with Server(scratch).start() as server, ThreadPoolExecutor() as threads:
        slug, other = server.publish(version(**FILL)), server.publish(version())
        tabs = Tab(server, slug), Tab(server, other)
        for first in range(0, RECORDS, AT_ONCE):
            notes = [{"id": f"n{n}", "text": f"note {n}", "done": n % 2 == 0} for n in range(first, first + AT_ONCE)]
            assert tabs[0].do("FillHoney", notes=notes) is None
        start = time.perf_counter()
        publishing = threads.submit(server.publish, version(RENAMED, migration=RENAME, files=TESTS), slug)
        waits = [threads.submit(longest_wait, tab, lambda: not publishing.done()) for tab in tabs]
        publishing.result()
        seconds = round(time.perf_counter() - start, 1)
        assert Tab(server, slug).feeds["notes"][0]["title"] == "NOTE 0"
        return {"import_s": seconds, "app_waited_s": waits[0].result(), "neighbour_waited_s": waits[1].result()}
