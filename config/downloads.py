import asyncio
import os
from collections.abc import AsyncIterator
from typing import IO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

_CHUNK = 1 << 18


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        while chunk := await asyncio.to_thread(file.read, _CHUNK):
            yield chunk


def attachment(file: IO[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    """Sends the whole file, and closes it. Under ASGI, Django would read a FileResponse into memory whole."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    headers = {"Content-Length": str(size), "Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(_chunks(file), content_type, headers=headers)
