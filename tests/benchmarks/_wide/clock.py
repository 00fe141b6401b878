"""Times the steps of one scene at one size. Whatever is timed must succeed."""

import os
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.server import ROOT, Server

READS = 3


def _childrens_cpu():
    """Of the processes that this one started, such as the gate's and the server's. Not PostgreSQL's."""
    seconds = os.times().children_user + os.times().children_system
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:4])
    return seconds


class Clock(ExitStack):
    def __init__(self, folder, scene, scale, services):
        from django.core.cache import cache

        from apps.accounts.models import User

        super().__init__()
        self.name = f"{scene.rpartition(':')[2]}-{scale}"
        self.folder, self.rows, self.size = folder / self.name, {}, ""
        self.folder.mkdir()
        self.server = self.enter_context(Server(folder / "data", **services))
        self.patch = self.enter_context(pytest.MonkeyPatch.context())
        # The tests' helpers all act as Ann, and each scene has a new one.
        User.objects.filter(username="ann").update(username=self.name, folded_name=self.name)
        cache.clear()

    def time(self, feature, interface, work, times=1):
        """Keeps the median, and gives the last result."""
        from django.db import connection

        def count(execute, *query):
            queries.append(None)
            return execute(*query)

        taken, used = [], []
        for _turn in range(times):
            queries = []
            with connection.execute_wrapper(count):
                cpu, began = _childrens_cpu() + time.process_time(), time.perf_counter()
                result = work()
                taken.append(time.perf_counter() - began)
                used.append(time.process_time() + _childrens_cpu() - cpu)
        assert getattr(result, "status_code", 0) < 400, (feature, result.status_code, result.text[-3000:])
        ms, cpu_ms = (round(statistics.median(each) * 1000, 1) for each in (taken, used))
        self.rows[feature, interface] = {"size": self.size, "ms": ms, "cpu_ms": cpu_ms, "queries": len(queries)}
        return result

    def read(self, feature, client, *urls):
        """Each address is another interface to the feature. A first request, which loads the code, is not counted."""
        for url in urls:
            assert client.get(url).status_code == 200, url
            interface = {"api": "API", "beekeeping": "admin"}.get(url.split("/")[1], "page")
            self.time(feature, interface, lambda url=url: client.get(url), READS)

    def command(self, feature, *words, cwd=ROOT, **environment):
        """A whole `waggle`, from its start. Gives what it printed."""
        line = [*Server.program, *map(str, words)]
        environment = self.server.environment | {"PYTHONPATH": str(ROOT)} | environment

        def run():
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(line, cwd=cwd, env=environment, **streams)
            most = 0
            while process.poll() is None:
                most = max(most, _peak_mb(process))
                time.sleep(0.005)
            return process.returncode, most

        with tempfile.TemporaryFile("w+") as output:
            code, peak_mb = self.time(feature, "command", run)
            output.seek(0)
            said = output.read()
        assert code == 0, said
        self.rows[feature, "command"]["peak_mb"] = peak_mb
        return said


def _peak_mb(process):
    try:
        return psutil.Process(process.pid).memory_info().rss // 2**20
    except psutil.Error:
        return 0
