"""Seconds from starting `waggle --help` to its end, and from starting `waggle mcp` to its reply to `initialize`.

Bytecode is kept in a scratch folder. The first start has none, not even the standard library's. On a busy
machine go by `cpu_s`, the mean processor time of a whole run.
"""

import json
import os
import statistics
import subprocess
import sys
import time

from tests.server import ROOT

RUNS = 15
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
_PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def _seconds(word, environment):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "apps.cli", word], cwd=ROOT, env=environment, **_PIPES) as process:
        if word == "mcp":
            hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _HELLO}
            print(json.dumps(hello), file=process.stdin, flush=True)
            assert "serverInfo" in process.stdout.readline()
        else:
            assert "Start here" in process.stdout.read()
        return time.perf_counter() - start


def _childrens_cpu():
    return os.times().children_user + os.times().children_system


def run(scratch):
    figures = {"load": round(os.getloadavg()[0], 1)}
    for word in ("--help", "mcp"):
        name = word.strip("-")
        own = {"WAGGLE_HOME": str(scratch), "PYTHONPYCACHEPREFIX": str(scratch / name), "PYTHONDONTWRITEBYTECODE": ""}
        first, before = round(_seconds(word, os.environ | own), 3), _childrens_cpu()
        later = [round(_seconds(word, os.environ | own), 3) for _run in range(RUNS)]
        figures[name] = {"first_s": first, "median_s": statistics.median(later), "worst_s": max(later)}
        figures[name]["cpu_s"] = round((_childrens_cpu() - before) / RUNS, 3)
    return figures
