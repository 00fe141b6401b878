import selectors
from typing import Any

from django.db.backends.postgresql import base
from psycopg import Connection
from psycopg.pq import TransactionStatus

# Plain select() cannot watch the high descriptors of a process with many sockets, but it is all that Windows has.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


def _is_cut(connection: Connection[Any]) -> bool:
    """A server says nothing on an idle connection but goodbye, so this needs no round trip."""
    if connection.closed:
        return True
    with _Selector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check sleeps longer after each dead connection, and a restart leaves it full of them."""
        connection = super().get_new_connection(conn_params)
        while self.pool and _is_cut(connection):
            connection.close()
            self.pool.putconn(connection)
            connection = super().get_new_connection(conn_params)
        return connection

    def close_if_health_check_failed(self) -> None:
        """Django calls this before each query. Threads that keep a connection thus find a new one without an error."""
        idle = self.connection and self.connection.pgconn.transaction_status == TransactionStatus.IDLE
        if idle and not self.in_atomic_block and _is_cut(self.connection):
            self.connection.close()
            self.close()
