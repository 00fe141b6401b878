"""Removes the uploads that nothing holds, and then the bytes that no upload uses."""

from datetime import timedelta
from functools import cache

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef
from django.utils import timezone

from apps.hives.files.models import Blob, Upload, path_of
from apps.hives.models import Hive, InboxItem, Record, WaitingRun
from apps.hives.programs import compiled
from apps.hives.storage import DatabaseStorage, snapshot
from apps.projects.fields import mentioning
from apps.projects.scope import across_projects, in_projects
from apps.runtime.files import holders

GRACE = timedelta(hours=1)
# Longer than it takes to store a file and then write its Upload.
SETTLING = timedelta(minutes=5)
_AT_ONCE = 1000


def _is_held(upload: Upload, collections: list[str]) -> bool:
    hive, ids = upload.hive, [upload.file_id]
    kept_for_undo = apps.get_model("releases", "KeptPage").objects
    # One moment, or a file on its way from a run to a record could be seen in neither.
    with snapshot():
        return (
            any(holders(DatabaseStorage(hive), collections, upload.file_id))
            or WaitingRun.objects.filter(mentioning("content", ids), hive=hive).exists()
            or InboxItem.objects.filter(mentioning("envelope", ids), hive=hive, envelope__isnull=False).exists()
            or kept_for_undo.filter(mentioning("entries", ids)).exists()
        )


def _collections(hive: Hive) -> list[str]:
    """With those that only an earlier release has."""
    stored = Record.objects.filter(hive=hive).values_list("collection", flat=True).distinct()
    return list({*stored, *compiled(hive.project_id, hive.release_id).app.collections})


def sweep_uploads() -> None:
    now, collections = timezone.now(), cache(_collections)
    with across_projects():
        due = list(Upload.objects.filter(wanted__lt=now - GRACE).select_related("hive").order_by("wanted")[:_AT_ONCE])
    for upload in due:
        with in_projects(upload.project_id):
            # A Honey that has brought it since has moved `wanted`.
            unmoved = Upload.objects.filter(id=upload.id, wanted=upload.wanted)
            if _is_held(upload, collections(upload.hive)):
                unmoved.update(wanted=now)
            else:
                unmoved.delete()


def sweep_blobs() -> None:
    with across_projects():
        uses = [Exists(Upload.objects.filter(**{field: OuterRef("key")})) for field in ("content", "view")]
        unused = Blob.objects.filter(*(~each for each in uses), created__lt=timezone.now() - SETTLING)
        for blob in unused[:_AT_ONCE]:
            default_storage.delete(path_of(blob.key))
            blob.delete()
