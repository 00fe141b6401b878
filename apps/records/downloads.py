import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from typing import IO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_CHUNK = 1 << 18


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        while chunk := await asyncio.to_thread(file.read, _CHUNK):
            yield chunk


def download(name: str, content_type: str, write: Callable[[IO[bytes]], None]) -> StreamingHttpResponse:
    """It goes by way of the disk, so that a slow download holds no snapshot of the database open.

    Under ASGI, Django would read a FileResponse into memory whole.
    """
    with ExitStack() as unless_sent:
        write(file := unless_sent.enter_context(tempfile.TemporaryFile()))
        unless_sent.pop_all()
    headers = {"Content-Length": str(file.tell()), "Content-Disposition": content_disposition_header(True, name)}
    file.seek(0)
    return StreamingHttpResponse(_chunks(file), content_type, headers=headers)
