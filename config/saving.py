"""Saves a row with a statement that is written once for each set of fields, for the reason in `prepared.py`."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from django.db import connections, models

Fields = tuple["models.Field[Any, Any]", ...]


@cache
def _insert(table: str, fields: Fields, returned: Fields) -> str:
    columns, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    returning = f' RETURNING "{returned[0].column}"' if returned else ""
    return f'INSERT INTO "{table}" ({columns}) VALUES ({marks}){returning}'


@cache
def _update(table: str, fields: Fields, key: str) -> str:
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{table}" SET {changes} WHERE "{key}" = %s'


def _are_plain(values: Sequence[object]) -> bool:
    return bool(values) and not any(hasattr(value, "resolve_expression") for value in values)


def _for_saving(fields: Fields, values: Iterable[object], connection: Any) -> list[Any]:
    return [field.get_db_prep_save(value, connection) for field, value in zip(fields, values, strict=True)]


class QuickModel(models.Model):
    """These two are the last steps of `save`. An expression is left to Django."""

    class Meta:
        abstract = True

    def _do_insert(self, manager: Any, using: str, fields: Any, returning_fields: Any, raw: bool) -> Any:
        values = [] if raw else [field.pre_save(self, True) for field in fields]
        if not _are_plain(values):
            return super()._do_insert(manager, using, fields, returning_fields, raw)  # type: ignore[misc]
        statement = _insert(self._meta.db_table, tuple(fields), tuple(returning_fields))
        with connections[using].cursor() as cursor:
            cursor.execute(statement, _for_saving(fields, values, cursor.db))
            return cursor.fetchall() if returning_fields else []

    def _do_update(self, base_qs: Any, using: Any, pk_val: Any, values: Any, *rest: Any) -> bool:  # type: ignore[override]
        fields, new, key = tuple(each[0] for each in values), [each[2] for each in values], self._meta.pk
        if not _are_plain(new):
            return bool(super()._do_update(base_qs, using, pk_val, values, *rest))
        with connections[using].cursor() as cursor:
            statement = _update(self._meta.db_table, fields, key.column)
            cursor.execute(statement, _for_saving((*fields, key), [*new, pk_val], cursor.db))
            return bool(cursor.rowcount)
