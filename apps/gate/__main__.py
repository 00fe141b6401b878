"""The gate as a low-priority process, which serves until its input ends.

For each line `{jobs, known}` it writes a line `{results, learned}`: a list of checks for each job, and the verdicts
that were not among those known.
"""

import os
import sys

# Before the imports, which are most of a small job's work.
if sys.platform != "win32":
    os.nice(19)

import gc
import json
from dataclasses import asdict

from apps.gate.child import run_job
from apps.gate.memory import Memory

gc.freeze()
for line in sys.stdin:
    request = json.loads(line)
    memory = Memory(request["known"])
    results = [[asdict(check) for check in run_job(job, memory)] for job in request["jobs"]]
    sys.stdout.write(json.dumps({"results": results, "learned": memory.learned}) + "\n")
    sys.stdout.flush()
