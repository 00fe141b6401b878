"""The gate as a low-priority process, which serves until its input ends. Each message is a line of JSON.

For each `{jobs}` it writes `{results, learned}`: a list of checks for each job, and the verdicts that were new. Before
that it may write `{recall: key}`, and is sent the checks of that verdict, or null.
"""

import os
import sys

# Before the imports, which are most of a small job's work.
if sys.platform != "win32":
    os.nice(19)

import gc
import json

from apps.formats.files import Json
from apps.gate.child import run_job
from apps.gate.memory import Memory


def _say(message: Json) -> None:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


class _Asked:
    def get(self, key: str) -> Json:
        _say({"recall": key})
        return json.loads(sys.stdin.readline())


gc.freeze()
for line in sys.stdin:
    memory = Memory(_Asked())
    results = [[vars(check) for check in run_job(job, memory)] for job in json.loads(line)["jobs"]]
    _say({"results": results, "learned": memory.learned})
