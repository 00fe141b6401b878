"""Several processes with one home, against a real server."""

import subprocess
import sys
from collections import Counter

import pytest

from apps.client import journal, projects, settings
from apps.client.desk import Desk
from apps.client.home import Home
from apps.signing.client import Failure

pytestmark = pytest.mark.slow

_WORKER = """
import pathlib, sys, time
from apps.cli.prepared.recordings import Recording
from apps.client import projects
from apps.client.desk import Desk, Task
from apps.client.home import Home

home = Home(pathlib.Path(sys.argv[1]))
with Desk(home, projects.chosen(home)[int(sys.argv[2])]) as desk:
    while True:
        if isinstance(found := desk.next(), Task):
            (slot,) = desk.client.call("GET", f"projects/{desk.chosen.slug}/cards/{found.card['id']}/kit/")["slots"]
            if tries := Recording(desk.chosen.slug).tries(f"{slot['kind']} {slot['subject']}"):
                print(desk.submit(found, tries[-1]).status)
            else:
                desk.give_back(found)
        elif found.code == "daily_cap":
            break
        else:
            time.sleep(0.5)
    assert desk.finish() == 0
"""


def work(home, *numbers):
    command = [sys.executable, "-c", _WORKER, str(home.folder)]
    workers = [subprocess.Popen([*command, str(each)], stdout=subprocess.PIPE, text=True) for each in numbers]
    try:
        printed = Counter(line for worker in workers for line in worker.communicate(timeout=240)[0].split())
    finally:
        for worker in workers:
            worker.kill()
    assert [worker.returncode for worker in workers] == [0] * len(numbers)
    return printed


def test_four_processes_keep_one_cap_and_lose_no_answer_or_verdict(own_server, tmp_path):
    slugs, builder, guard = ("app-parts", "everyday-text"), Home(tmp_path / "builder"), Home(tmp_path / "guard")
    for slug in slugs:
        assert own_server.run("launch", slug).returncode == 0
    site = own_server.start().url
    for slug in slugs:
        for home in (builder, guard):
            assert not projects.enrol(home, site, slug, "Laptop").is_private
    with pytest.raises(Failure, match="no project “missing”"):
        projects.enrol(builder, site, "missing", "Laptop")

    for role, cap in (("tester", 3), ("builder", 6)):
        settings.change(builder, roles=[role], per_day=cap)
        assert (work(builder, 0, 0, 1, 1), journal.tasks_today(builder)) == ({"accepted": 3}, cap)

    settings.change(guard, "light", per_day=2)
    work(guard, 0, 0, 1, 1)
    codes = [entry["code"] for entry in journal.latest(guard, 99) if entry["kind"] == "verdict"]
    assert len(codes) == journal.tasks_today(guard) == 2 and set(codes) <= {"approved", "caught"}

    settings.change(builder, "full")
    with Desk(builder, projects.chosen(builder)[0]) as desk:
        task = desk.next()
        own_server.kill()
        assert desk.submit(task, "// file: need.json\n{}\n// end of answer").status == "kept"
