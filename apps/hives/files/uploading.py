"""Takes a file in: checks it, rewrites it if it is a picture, and stores it within the quotas."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import PurePosixPath
from typing import IO, Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, Sum
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.formats.files import Json
from apps.formats.uploads import MEGABYTE, is_picture, kind_refusal, size_refusal, tidy_name, type_by_name
from apps.hives import incidents
from apps.hives.files import pictures
from apps.hives.files.access import bundle_of
from apps.hives.files.models import Blob, Upload, path_of
from apps.hives.models import Hive
from apps.hives.quotas import quotas
from apps.projects.changes import Refused, TooOften
from apps.runtime.files import PERMISSION, upload_refusal

# A file counts for at least this, so that the quotas limit the number of files too.
LEAST_WEIGHT = 20_000
_LONGEST_RESTORE = timedelta(days=1)
# One picture can take half a gigabyte while it is decoded. Each that waits holds a thread which pages need.
_one_at_a_time, _queue = threading.Lock(), threading.BoundedSemaphore(8)


def add_upload(hive: Hive, user: Json, given_name: str, file: "File[Any]") -> Upload:
    """The Hive's project must be in scope."""
    bundle, name = bundle_of(hive), tidy_name(given_name)
    policy = bundle["permissions"][PERMISSION]
    if refusal := upload_refusal(bundle, user) or size_refusal(policy, name, file.size):
        raise Refused(refusal)
    _require_room(hive, user["id"], LEAST_WEIGHT)
    picture = _picture_in(file, name, policy)
    media_type = picture.type if picture else type_by_name(name)
    if refusal := kind_refusal(policy, name, media_type):
        raise Refused(refusal)
    if picture and (name.lower().endswith((".heic", ".heif", ".avif", ".bmp")) or type_by_name(name) != media_type):
        stem = PurePosixPath(name).stem if is_picture(type_by_name(name)) else name
        name = tidy_name(f"{stem}.{media_type.removeprefix('image/').replace('jpeg', 'jpg')}")
    content = ContentFile(picture.content) if picture else file
    upload = Upload(name=name, type=media_type, size=content.size, by=user["id"])
    _keep(hive, upload, content, picture.view if picture else None)
    return upload


@contextmanager
def _turn() -> Iterator[None]:
    if not _queue.acquire(blocking=False):
        raise TooOften(_("Many pictures are arriving just now. Try again in a minute."))
    try:
        with _one_at_a_time:
            yield
    finally:
        _queue.release()


def _picture_in(file: IO[bytes], name: str, policy: Json) -> pictures.Picture | None:
    """Its content decides, so a picture loses its location under any name, and nothing else passes for one."""
    try:
        if image := pictures.open_picture(file):
            if refusal := kind_refusal(policy, name, "image/jpeg"):
                raise Refused(refusal)
            with _turn():
                return pictures.rewritten(image)
    except pictures.TooManyPixels as limit:
        message = _("“%(name)s” has too many pixels: the limit is %(limit)s million. Choose a smaller picture.")
        raise Refused(message % {"name": name, "limit": limit.most // 1_000_000}) from None
    except pictures.Damaged:
        # A text may begin with the letters that a picture does, such as the “BM” of “BMI”.
        pass
    if is_picture(type_by_name(name)):
        message = _("“%(name)s” is damaged, or is not a picture. Save it again, or choose another.")
        raise Refused(message % {"name": name})
    return None


def _require_room(hive: Hive, person: str, weight: int) -> None:
    used = Upload.objects.filter(hive=hive).aggregate(
        app=Sum("weight", default=0), own=Sum("weight", filter=Q(by=person), default=0)
    )
    if used["own"] + weight > quotas().file_megabytes_a_person * MEGABYTE:
        message = _("You may keep %(limit)s MB of files in this app. Remove some, and try again in an hour.")
        raise Refused(message % {"limit": quotas().file_megabytes_a_person})
    if used["app"] + weight > quotas().file_megabytes * MEGABYTE:
        incidents.note(hive, incidents.Kind.RATION, f"{quotas().file_megabytes:,} MB of files")
        raise Refused(_("This app has no room for more files. Tell its owner."))


def _store(content: "File[Any]", spared_for: timedelta = timedelta()) -> Blob:
    """The sweep takes unused bytes by their age, which then begins only after `spared_for`."""
    blob = Blob.objects.create(created=timezone.now() + spared_for)
    default_storage.save(path_of(blob.key), content)
    return blob


def _keep(hive: Hive, upload: Upload, content: "File[Any]", view: bytes | None) -> None:
    upload.project_id, upload.hive = hive.project_id, hive
    upload.weight = max(LEAST_WEIGHT, upload.size + len(view or b""))
    _require_room(hive, upload.by, upload.weight)
    upload.content, upload.view = _store(content), _store(ContentFile(view)) if view else None
    with transaction.atomic():
        # The lock keeps two uploads from sharing the last of the room.
        if not list(Hive.objects.select_for_update(no_key=True).filter(id=hive.id).values("id")):
            raise Http404
        _require_room(hive, upload.by, upload.weight)
        upload.save()


def restored(file: Json, content: bytes) -> Upload:
    """A file of an export, under the id that its records hold. Its bytes are stored, ready for `save_restored`."""
    view = None
    if is_picture(file["type"]):
        picture = _picture_in(io.BytesIO(content), file["name"], {"kinds": ["any"]})
        view = picture.view if picture else None
    parts = {"content": content} | ({"view": view} if view else {})
    blobs = {name: _store(ContentFile(each), _LONGEST_RESTORE) for name, each in parts.items()}
    weight = max(LEAST_WEIGHT, len(content) + len(view or b""))
    return Upload(file_id=file["id"], name=file["name"], type=file["type"], size=file["size"], weight=weight, **blobs)


def save_restored(hive: Hive, upload: Upload) -> None:
    upload.project_id, upload.hive = hive.project_id, hive
    upload.save()
    Blob.objects.filter(key__in=[upload.content_id, upload.view_id]).update(created=timezone.now())
