"""Runs one command, and ends its whole process group when the driver has gone, however it went.

It is started as a script, as the leader of a new group. Its input is a pipe that only the driver holds open.
"""

import os
import signal
import subprocess
import sys
import threading

NOT_STARTED = 127


def _watch_the_driver() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_watch_the_driver, daemon=True).start()
    try:
        sys.exit(subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL))
    except OSError as error:
        print(f"{sys.argv[1]} could not be started: {error.strerror}")
        sys.exit(NOT_STARTED)
