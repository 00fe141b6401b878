from celery import shared_task

from apps.dashboard.standings import catch_up
from apps.hives.database import reconnecting
from apps.projects.models import Project

_MOST_A_SWEEP = 50
# On a busy site every project is always stale. A reader catches up with those that they are shown.
_SECONDS_A_SWEEP = 0.02


@shared_task(name="dashboard.take_stock")
def take_stock() -> None:
    with reconnecting():
        catch_up(Project.objects.all(), _MOST_A_SWEEP, _SECONDS_A_SWEEP)
