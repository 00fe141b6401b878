"""Gives an empty database its tables in one step. Playing every migration takes ten times as long.

It holds while no migration makes a row or runs its own SQL, which tests/operations/test_tables.py checks.
"""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def has_tables() -> bool:
    return bool({*connection.introspection.table_names()} - {"django_migrations"})


def create_tables(targets: Iterable[tuple[str, str]] | None = None) -> None:
    """As those migrations would leave them, or the latest. The migrations are recorded in the same transaction."""
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    last = graph.leaf_nodes() if targets is None else [*targets]
    state = executor.loader.project_state(last)
    executor.recorder.ensure_schema()
    with connection.schema_editor() as editor:
        for name in state.models:
            if (model := state.apps.get_model(*name))._meta.can_migrate(connection):
                editor.create_model(model)
        for step in dict.fromkeys(step for target in last for step in graph.forwards_plan(target)):
            executor.record_migration(graph.nodes[step])  # type: ignore[call-arg]
    executor.check_replacements()
