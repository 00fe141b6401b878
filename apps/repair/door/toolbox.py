"""Offers the repair tools to `waggle mcp`, while it runs in a repository where the person allows them."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anyio.to_thread import run_sync

from apps.client.home import Home
from apps.client.mcp.errands import Reply
from apps.client.mcp.tools import Tool
from apps.repair.door.allowing import allowed_root
from apps.repair.door.tools import TOOLS
from apps.signing.keyring import Unusable

if TYPE_CHECKING:
    from apps.repair.door.session import Session


class RepairTools:
    """Calls run side by side, since several sub-agents make them while their orchestrator waits in another."""

    def __init__(self, home: Home, folder: Path) -> None:
        self._home, self._folder, self._opening = home, folder, threading.Lock()
        self._session: Session | None = None

    def offered(self) -> dict[str, Tool]:
        try:
            return TOOLS if allowed_root(self._home, self._folder) else {}
        except Unusable:
            return {}

    async def call(self, name: str, given: dict[str, Any]) -> Reply:
        return await run_sync(self._carry_out, name, given, abandon_on_cancel=True)

    def close(self) -> None:
        if self._session:
            self._session.close()

    def _carry_out(self, name: str, given: dict[str, Any]) -> Reply:
        # The rules load here, so that they do not delay the start.
        from apps.repair.door.session import Session

        with self._opening:
            if not (root := allowed_root(self._home, self._folder)):
                return Reply("Your user no longer allows repairs in this repository. Stop.", is_error=True)
            self._session = self._session or Session(self._home, root)
        return self._session.carry_out(name, given)
