"""Serves the page and the endpoint from the engine's process, since they share its pool."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from apps.client.engine.pool import Pool
from apps.client.engine.web.access import Passes
from apps.client.engine.web.endpoint import endpoint_routes
from apps.client.engine.web.hosting import hosting
from apps.client.engine.web.page import Page
from apps.wording import _


def serving(pool: Pool, port: int, doing: Callable[[], list[str]] = list) -> AbstractContextManager[Passes]:
    """`doing` gives the bee's latest lines."""
    return hosting(
        port,
        lambda passes: [*endpoint_routes(pool), *Page(pool, passes, doing).routes()],
        unknown=_("The engine does not serve that. Use GET /v1/models or POST /v1/chat/completions."),
    )
