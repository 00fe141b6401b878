"""Drives the run in this folder, and kills the driver at every write of its journal: once halfway, and once after."""

import json
import os
import signal
import sys
from itertools import cycle
from pathlib import Path

from apps.client.home import Home
from apps.repair import folder
from apps.repair.beginning import repository_at
from apps.repair.driver import Driver
from apps.repair.secrets import masked


def live(share):
    def append(self, entries):
        text = "".join(json.dumps(entry.as_json()) + "\n" for entry in entries)
        with self.journal_file.open("a") as file:
            file.write(text[: int(len(text) * share)])
        print(driver._repair.state.phase, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

    folder.Folder.append = append
    driver = Driver(repository_at(Path.cwd()), Home())
    driver.run()
    os._exit(0)


if __name__ == "__main__":
    masked("")  # Loads the scanner once, and not in every life.
    for share in cycle((0.5, 1)):
        _pid, status = os.waitpid(os.fork() or live(share), 0)
        if not os.WIFSIGNALED(status):
            sys.exit(os.WEXITSTATUS(status))
