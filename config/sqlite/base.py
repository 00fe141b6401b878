"""SQLite has one writer at a time, and the others poll for their turn, ever more slowly. Under load some wait for
seconds. So the threads of one process queue for a lock first, and only other processes are left to poll.
"""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        return super().convert_query(query, param_names=param_names) if param_names else _with_marks(query)


@lru_cache(512)
def _with_marks(query: str) -> str:
    return base.SQLiteCursorWrapper.convert_query(None, query)  # type: ignore[arg-type]


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._turn: threading.Lock | None = None
        self.execute_wrappers.append(self._in_turn)

    def create_cursor(self, name: str | None = None) -> _Cursor:
        return self.connection.cursor(factory=_Cursor)  # type: ignore[no-any-return]

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self._turn is None and sql.startswith(_WRITES):
            turn = _turns[str(self.settings_dict["NAME"])]
            if not turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
                raise OperationalError("database is locked")
            self._turn = turn
        try:
            return execute(sql, *rest)
        finally:
            self._pass_on()

    def _pass_on(self, *, is_closing: bool = False) -> None:
        if self._turn and (is_closing or not self.connection.in_transaction):
            turn, self._turn = self._turn, None
            turn.release()

    def _commit(self) -> None:
        try:
            super()._commit()  # type: ignore[misc]
        finally:
            self._pass_on()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._pass_on()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._pass_on(is_closing=True)
