from datetime import timedelta
from uuid import UUID

from celery import shared_task
from django.db.models import Q
from django.utils import timezone

from apps.hives import errands, incidents
from apps.hives.commits import now_ms
from apps.hives.database import reconnecting
from apps.hives.drain import drain
from apps.hives.inbox import ask_for_drain
from apps.hives.models import Announcement, Hive, InboxItem, Notification, OpenTab, Trace
from apps.hives.presence import see_off
from apps.projects.scope import across_projects, in_projects

# A tab that has been offline for half of this reloads instead of sending again.
RESEND_WINDOW = timedelta(days=1)


@shared_task(name="hives.drain")
def drain_hive(project_id: str, hive_id: int) -> None:
    with reconnecting(), in_projects(UUID(project_id)):
        drain(UUID(project_id), hive_id)


@shared_task(name="hives.sweep")
def sweep() -> None:
    """Finds all due work, whatever became of the tasks that pointed at it."""
    with reconnecting(), across_projects():
        pending = InboxItem.objects.filter(envelope__isnull=False).values("hive")
        for hive in Hive.objects.filter(Q(id__in=pending) | Q(due__lte=now_ms())):
            ask_for_drain(hive)
        for hive in Hive.objects.filter(id__in=OpenTab.objects.filter(expires__lte=timezone.now()).values("hive")):
            with in_projects(hive.project_id):
                see_off(hive)


@shared_task(name="hives.errands")
def start_errands() -> None:
    with reconnecting():
        errands.start_due()


@shared_task(name="hives.expire")
def expire() -> None:
    now = timezone.now()
    with reconnecting(), across_projects():
        # Changes hold copies of records, which should not outlive a removal for long.
        Announcement.objects.filter(at__lt=now - timedelta(minutes=1), changes__isnull=False).update(changes=None)
        Announcement.objects.filter(at__lt=now - RESEND_WINDOW).delete()
        InboxItem.objects.filter(received__lt=now - RESEND_WINDOW, envelope__isnull=True).delete()
        Trace.objects.filter(at__lt=now - timedelta(days=7)).delete()
        Notification.objects.filter(at__lt=now - timedelta(days=90)).delete()
        incidents.forget_old()
