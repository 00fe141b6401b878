"""The runtime's rules for files, on the database. The Hive's project must be in scope."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO

from django.core.files.storage import default_storage
from django.http import Http404, HttpResponseBase
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from apps.formats.compiler import Bundle
from apps.formats.files import Json
from apps.formats.uploads import UNKNOWN_TYPE, files_in, is_picture
from apps.hives.commits import now_ms
from apps.hives.files.models import Upload, path_of
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.hives.storage import DatabaseStorage
from apps.runtime.files import PERMISSION, FileAccess, Uploaded
from config.downloads import attachment


def bundle_of(hive: Hive) -> Bundle:
    """An app without the permission has no such pages."""
    bundle = compiled(hive.project_id, hive.release_id).program.bundle
    if PERMISSION not in bundle["permissions"]:
        raise Http404
    return bundle


def _find(hive: Hive, file_id: str) -> Upload | None:
    is_legible = file_id.isascii() and file_id.isalnum()
    return Upload.objects.filter(hive=hive, file_id=file_id).first() if is_legible else None


def _rules(hive: Hive, user: Json) -> FileAccess:
    def find(file_id: str) -> Uploaded | None:
        return Uploaded(upload.honey, upload.by) if (upload := _find(hive, file_id)) else None

    return FileAccess(bundle_of(hive), DatabaseStorage(hive), find, user, now_ms())


def access_upload(hive: Hive, user: Json, file_id: str, page: Json) -> Upload:
    rules, upload = _rules(hive, user), _find(hive, file_id)
    if upload is None or not rules.may_read(Uploaded(upload.honey, upload.by), page):
        raise Http404
    return upload


def may_send(hive: Hive, user: Json, payload: Json, page: Json) -> bool:
    """It also keeps the files from the sweep, until the Honey has had time to run."""
    rules = _rules(hive, user)
    if not rules.may_send(payload, page):
        return False
    ids = {each["id"] for each in files_in(payload)}
    return Upload.objects.filter(hive=hive, file_id__in=ids).update(wanted=timezone.now()) == len(ids)


def uploads_in(hive: Hive, records: Iterable[Json]) -> Iterator[Upload]:
    """For exports, whose callers have checked who may read the records."""
    ids = {file["id"] for record in records for file in files_in(record)}
    return filter(None, (_find(hive, each) for each in sorted(ids)))


def copy_upload(upload: Upload, create: Callable[[], IO[bytes]]) -> None:
    """One that the storage has lost does not cost someone the rest of their export."""
    with suppress(FileNotFoundError), open_blob(upload.content_id) as content, create() as copy:
        shutil.copyfileobj(content, copy)


def open_blob(key: str) -> IO[bytes]:
    return default_storage.open(path_of(key))


def as_attachment(upload: Upload, *, for_screen: bool = False) -> HttpResponseBase:
    """Whatever a file holds, it is served as bytes to save, never to show."""
    if for_screen and not is_picture(upload.type):
        raise Http404
    try:
        content = open_blob((for_screen and upload.view_id) or upload.content_id)
    except FileNotFoundError:
        raise Http404 from None
    response = attachment(content, upload.name, UNKNOWN_TYPE)
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    add_never_cache_headers(response)
    return response
