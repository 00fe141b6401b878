from contextlib import closing

from celery import shared_task
from django.core.cache import cache
from django.db import connection

from apps.finding import meaning
from apps.finding.embedding import embed_some

_BUSY, _PAUSE_SECONDS = "finding.embed", 300


@shared_task(name="finding.embed")
def embed() -> None:
    """One at a time. A failure, such as of the download, keeps the mark and so brings a pause."""
    if meaning.is_on() and cache.add(_BUSY, True, _PAUSE_SECONDS):
        with closing(connection):
            embed_some()
        cache.delete(_BUSY)
