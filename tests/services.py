"""A PostgreSQL, a Redis and a Caddy of our own, on free loopback ports, to start, kill and start again.

with Postgres() as postgres, Redis() as redis:
    Server(folder, DATABASE_URL=postgres.start().url, REDIS_URL=redis.start().url)
"""

import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import redis

PATIENCE = 60


class Missing(Exception):
    """The program is not installed."""


def _own_ports():
    """Below the ports that systems give to outgoing connections, so that one is still free after a restart.

    A port looks free until its server listens, so each test process has its own share and gives each port once.
    """
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(20000 + worker, 32000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
    return iter(random.sample(ports, len(ports)))


_ports = _own_ports()


def free_port():
    for port in _ports:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)) as probe:
            return probe.getsockname()[1]
    raise OSError("No port is free.")


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("It never happened.")
        time.sleep(0.02)
    return result


class Service:
    """It makes its own scratch folder, because PostgreSQL's account may not be able to reach a test's."""

    account = {}

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"waggle-{type(self).__name__.lower()}-"))
        self.log = self.folder / "log"
        self.port = free_port()
        self.process = None

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log, **self.account)
        eventually(self._is_ready)
        return self

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.answers()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()

    def stop(self):
        self.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        if self.process and self.process.poll() is None:
            self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Service):
    """It saves nothing, so a kill loses every queued task."""

    def __init__(self):
        if not shutil.which("redis-server"):
            raise Missing("redis-server is not on PATH. Install Redis.")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()


class Postgres(Service):
    """With default durability. `url` is a database that exists from the start."""

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
        if not (initdb := shutil.which("initdb") or next(reversed(debian), None)):
            raise Missing("initdb is not on PATH. Install PostgreSQL.")
        super().__init__()
        self.programs, self.data = Path(initdb).resolve().parent, self.folder / "data"
        self.url = self._url("postgres")
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.account = {"user": "nobody", "group": 65534, "extra_groups": []}

    def _url(self, database):
        return f"postgresql://waggle@127.0.0.1:{self.port}/{database}"

    def start(self):
        if not self.data.exists():
            options = ["--username=waggle", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
            command = [self.programs / "initdb", *options, self.data]
            subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.account)
        return super().start()

    def command(self):
        return [self.programs / "postgres", "-D", self.data, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True

    def new_database(self):
        """Returns its URL."""
        name = f"waggle_{secrets.token_hex(4)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def kill(self):
        """All its processes, with no chance to write anything. It is paused first, so that it forks no more."""
        self.process.send_signal(signal.SIGSTOP)
        children = _children(self.process.pid)
        for child in children:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
        super().kill()
        # It will not start while an old process holds its shared memory.
        eventually(lambda: not any(map(_is_running, children)))

    def stop(self):
        """Unlike a kill, this frees its shared memory."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


class Caddy(Service):
    """The Caddyfile that is shipped, on loopback, with a certificate that nothing is told to trust."""

    def __init__(self):
        if not shutil.which("caddy"):
            raise Missing("caddy is not on PATH. Install Caddy.")
        super().__init__()
        self.url, self.upstream = f"https://waggle.localhost:{self.port}", None

    def command(self):
        shipped = (Path(__file__).parent.parent / "config/deploy/Caddyfile").read_text()
        options = ["local_certs", "skip_install_trust", "auto_https disable_redirects", "default_bind 127.0.0.1"]
        (self.folder / "Caddyfile").write_text(shipped.replace("{", "\n".join(["{", *options]), 1))
        variables = {"WAGGLE_URL": self.url, "WAGGLE_UPSTREAM": self.upstream}
        variables |= dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], self.folder)
        return ["env", *(f"{name}={value}" for name, value in variables.items()), "caddy", "run"]

    def answers(self):
        return "certificate obtained successfully" in self.log.read_text()


def _children(pid):
    return [int(each) for each in subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()]


def _is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")
