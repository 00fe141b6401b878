"""Errors, in the shape that OpenAI's clients read."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse

from apps.client.replies import one_line
from apps.wording import _


class Fault(Exception):
    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers

    @property
    def body(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        kind = "rate_limit_error" if self.status == 429 else kind
        return {"error": {"message": one_line(str(self)), "type": kind, "param": None, "code": self.code}}

    def response(self) -> JSONResponse:
        return JSONResponse(self.body, self.status, self.headers)


async def body_of(request: Request, most_bytes: int) -> bytes:
    """Starlette's own limit answers in plain text."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > most_bytes:
            message = _("The request is larger than %(count)s bytes. Send less.", count=f"{most_bytes:,}")
            raise Fault(413, "request_too_large", message)
    return bytes(body)
