import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from typing import IO

from django.http import StreamingHttpResponse

from config.downloads import attachment


def download(name: str, content_type: str, write: Callable[[IO[bytes]], None]) -> StreamingHttpResponse:
    """It goes by way of the disk, so that a slow download holds no snapshot of the database open."""
    with ExitStack() as unless_sent:
        write(file := unless_sent.enter_context(tempfile.TemporaryFile()))
        unless_sent.pop_all()
    return attachment(file, name, content_type)
