"""The `crash` benchmark, in short."""

import pytest

from tests.benchmarks.crash import control, large_installation, storm
from tests.server import Server

WHOLE = {"lost": 0, "duplicated": 0, "stale_tabs": 0, "refused": 0}


@pytest.mark.slow
def test_one_process_on_sqlite_is_killed_and_every_honey_runs_once(tmp_path):
    with Server(tmp_path) as server:
        figures = storm({"web": [server.start()]}, [["web"]] * 2, honey=200, apps=1, clients_each=3)
    assert figures.items() >= (WHOLE | {"acknowledged": 200, "kills": 2}).items()


@pytest.mark.slow
def test_every_part_of_the_large_size_is_killed_and_every_honey_runs_once(tmp_path, own_postgres, own_redis):
    rounds = [["postgres"], ["redis"], ["worker", "web"]]
    with large_installation(tmp_path, own_postgres, own_redis) as processes:
        figures = storm(processes, rounds, honey=300, apps=1, clients_each=3)
    assert figures.items() >= (WHOLE | {"acknowledged": 300, "kills": 4}).items()


@pytest.mark.slow
def test_the_audit_finds_honey_that_was_lost_or_ran_twice(tmp_path):
    assert control(tmp_path) == {"undamaged": 0, "duplicated_of_1": 1, "lost_of_3": 3}
