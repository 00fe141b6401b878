"""The tables that a set of migrations makes, and their values in a form that suits both databases.

Values never pass through a model, so no default, signal or `auto_now` touches them, and JSON stays the text it was.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from apps.operations.backups.archive import Migration, Row

Conversions = dict[str, Callable[[Any], Any]]

# A row may hold a megabyte.
ROWS_AT_ONCE = 100
_MICROSECOND = timedelta(microseconds=1)


def _moment(value: datetime) -> str:
    return str(value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value)


# By kind of field. A backup spells each value as Django does on SQLite, which PostgreSQL reads too.
TO_BACKUP: Conversions = {
    "DateTimeField": _moment,
    "UUIDField": lambda value: value.hex if isinstance(value, UUID) else value,
    "DurationField": lambda value: value // _MICROSECOND if isinstance(value, timedelta) else value,
    "BinaryField": lambda value: bytes(value).hex(),
    **dict.fromkeys(["DateField", "TimeField", "DecimalField", "GenericIPAddressField"], str),
}
FROM_BACKUP: Conversions = {
    "DurationField": lambda value: value * _MICROSECOND if connection.features.has_native_duration_field else value,
    "BinaryField": bytes.fromhex,
}


@dataclass(frozen=True)
class Table:
    name: str
    kinds: dict[str, str]
    """Each column's kind of field."""
    counted: str
    """The column that the database numbers, if there is one."""

    @property
    def quoted(self) -> str:
        return connection.ops.quote_name(self.name)

    def converted(self, rows: Iterable[Sequence[Any]], columns: list[str], conversions: Conversions) -> Iterator[Row]:
        kinds = [self.kinds[column] for column in columns]
        steps = [(place, conversions[kind]) for place, kind in enumerate(kinds) if kind in conversions]
        for row in map(list, rows):
            for place, convert in steps:
                if row[place] is not None:
                    row[place] = convert(row[place])
            yield row


def listed(columns: Iterable[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, columns))


def _kind(field: Any) -> str:
    return _kind(field.target_field) if field.is_relation else str(field.get_internal_type())


def table_of(model: type[models.Model]) -> Table:
    meta = model._meta
    kinds = {str(field.column): _kind(field) for field in meta.local_concrete_fields if not field.generated}
    return Table(meta.db_table, kinds, str(meta.auto_field.column) if meta.auto_field else "")


class Schema:
    """As it was after these migrations, whatever the models say today."""

    def __init__(self, migrations: Collection[Migration]) -> None:
        loader = MigrationLoader(None)
        squashed = {each for migration in loader.disk_migrations.values() for each in migration.replaces}
        self.is_known = set(migrations) <= loader.disk_migrations.keys() | squashed
        self.targets = [each for each in migrations if each in loader.graph.nodes]
        found = loader.project_state(self.targets).apps.get_models(include_auto_created=True)
        stored = [table_of(model) for model in found if model._meta.managed and not model._meta.proxy]
        self.tables = sorted(stored, key=lambda table: table.name)
