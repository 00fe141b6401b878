import os
import socket
import time
from typing import Any

from celery import Celery
from kombu.exceptions import OperationalError
from redis import RedisError

from config.outage import TIMEOUT_SECONDS, Outage

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
# Celery puts these before any setting. Left in a shell by another project, they would have Waggle empty its queue.
for _name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND"):
    os.environ.pop(f"CELERY_{_name}", None)

_outage = Outage("Work waits in the database")
# A worker only listens, so without probes it would take hours to notice that Redis's machine had vanished.
_PROBES = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}

# Each periodic task, and the seconds between its turns.
_SWEEPS = {
    "hives.sweep": 1,
    "hives.errands": 1,
    "hives.expire": 60,
    "files.sweep": 60,
    "releases.forget": 3600,
    "swarm.inspect": 2,
    "dispatch.expire": 5,
    "autopilot.sweep": 2,
    "councils.sweep": 1,
    "identity.forget": 60,
    "lending.forget": 3600,
    "personal.settle": 5,
    "personal.clear_sessions": 600,
    "dashboard.take_stock": 1,
    "nectar.sweep": 3,
    "guards.keep_time": 2,
    "guards.run_checks": 2,
    "guards.look_for_changes": 10,
    "draws.listen": 5,
    "catalogue.stock": 5,
    "scores.rank": 60,
    "scores.offer": 10,
    "swarm.evolve": 10,
    "finding.embed": 5,
    "evidence.seal": 60,
    "beekeeping.send_notices": 60,
    "councils.call_tools": 60,
}


class Hints(Celery):
    """Work lives in the database and a task only points at it, so a task that cannot be sent is dropped."""

    def send_task(self, *args: Any, **options: Any) -> Any:
        if _outage.is_on:
            return None
        began = time.monotonic()
        try:
            sent = super().send_task(*args, **options)
        except (OperationalError, RedisError, OSError) as error:
            _outage.note_failure(error, began=began)
            return None
        _outage.note_success()
        return sent


app = Hints("waggle")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_transport_options={
        "ack_emulation": False,
        "max_retries": 0,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        # Longer than the second for which a worker's blocking pop is silent.
        "socket_timeout": TIMEOUT_SECONDS * 2,
        "socket_keepalive": True,
        "socket_keepalive_options": {getattr(socket, name): n for name, n in _PROBES.items() if hasattr(socket, name)},
    },
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    broker_channel_error_retry=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=0,
    worker_hijack_root_logger=False,
    CELERY_DB_REUSE_MAX=10**9,
    beat_schedule={
        name: {"task": name, "schedule": seconds, "options": {"expires": seconds * 5}}
        for name, seconds in _SWEEPS.items()
    },
)
app.autodiscover_tasks()
app.autodiscover_tasks(["apps.councils.teams"])
app.set_default()
