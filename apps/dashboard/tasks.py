from celery import shared_task

from apps.dashboard.standings import catch_up
from apps.hives.database import reconnecting
from apps.projects.models import Project

_MOST_A_SWEEP = 50


@shared_task(name="dashboard.take_stock")
def take_stock() -> None:
    with reconnecting():
        catch_up(Project.objects.all(), _MOST_A_SWEEP)
