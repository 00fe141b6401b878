"""Django's ASGI handler, with one change of thread for each request.

Stock, it starts a thread and opens the database for every request, and enters that thread twice for each middleware.
That costs more than most views do. Here middleware and view run together on a thread that lasts.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections, connection
from django.http import HttpRequest, HttpResponseBase
from django.middleware.security import SecurityMiddleware
from servestatic.middleware import ServeStaticMiddleware

from apps.operations.budgets import is_static

# Python runs one at a time, so this is room for those that wait: for a lock, a model service or an export.
_THREADS = 64
_TURN_SECONDS = 0.05


class Pages(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        # SQLite's queries wait for no network, so threads that run at once only fight over Python's lock.
        self._turns = asyncio.Semaphore(1 if connection.vendor == "sqlite" else _THREADS)
        # The thread that worked last goes next, because its connection has the statements and pages at hand.
        self._idle = asyncio.LifoQueue[ThreadPoolExecutor]()
        for _place in range(_THREADS):
            self._idle.put_nowait(ThreadPoolExecutor(1, thread_name_prefix="page"))
        self._files: Any = SecurityMiddleware(ServeStaticMiddleware(self._in_thread))

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        with body:
            request, refusal = self.create_request(scope, body)
            respond: Any = self._files if is_static(scope) else self._in_thread
            response = refusal or await respond(request)
            try:
                if response.streaming:
                    await self._stream(response, receive, send)
                else:
                    await self.send_response(response, send)
            finally:
                response.close()

    async def _in_thread(self, request: HttpRequest) -> HttpResponseBase:
        """Requests begin in turn. One that takes longer than a turn goes on beside the next."""
        async with self._turns:
            thread = await self._idle.get()
            running = asyncio.get_running_loop().run_in_executor(thread, copy_context().run, self._respond, request)
            running.add_done_callback(lambda _done: self._idle.put_nowait(thread))
            await asyncio.wait([running], timeout=_TURN_SECONDS)
        # Its thread is not idle just because its caller has left.
        return await asyncio.shield(running)

    def _respond(self, request: Any) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=request.scope)
        try:
            return self.get_response(request)
        finally:
            close_old_connections()
            if request.resolver_match:
                request.scope["visit"].route = request.resolver_match.view_name

    async def _stream(self, response: HttpResponseBase, receive: Any, send: Any) -> None:
        """Until it ends, or its reader leaves."""
        try:
            async with asyncio.TaskGroup() as both:
                leaving = both.create_task(self.listen_for_disconnect(receive))
                await self.send_response(response, send)
                leaving.cancel()
        except* RequestAborted:
            pass
