"""Imports many copies of one sample into the installation in WAGGLE_DATA, without a process for each."""

import sys

from apps.cli.main import set_up
from tests.apps import sample
from tests.gate.written import check_as_written

if __name__ == "__main__":
    set_up(None)
    from apps.accounts.owner import site_owner
    from apps.swarm.founding import import_app

    files, owner = sample("tasks"), site_owner()
    checks = check_as_written(files)
    for number in range(int(sys.argv[1])):
        import_app(files=files, checks=checks, slug=f"app-{number}", by=owner)
