import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("waggle")
app.config_from_object("django.conf:settings", namespace="CELERY")
# Work lives in the database and a task only points at it, so nothing about a task needs to be kept.
app.conf.update(
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_prefetch_multiplier=0,
    worker_hijack_root_logger=False,
    CELERY_DB_REUSE_MAX=10**9,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        name: {"task": name, "schedule": seconds, "options": {"expires": seconds * 5}}
        for name, seconds in [("hives.sweep", 1), ("hives.expire", 60), ("swarm.inspect", 2)]
    },
)
app.autodiscover_tasks()
app.set_default()
