"""Queries that are written with the ORM, and compiled once. Compiling a small one costs ten times more than running it.

The function is called once with a stand-in for each argument, so it may only pass its arguments on to the ORM, and
must read nothing else that varies, such as the time. None, True and False are passed as they are, and a list as that
many stand-ins. For tenant models, use the decorators of the same names in `apps.projects.scope`.
"""

from collections.abc import Callable, Mapping, Sequence
from contextvars import Context
from copy import copy
from datetime import datetime
from functools import lru_cache, wraps
from itertools import count, islice
from types import SimpleNamespace
from typing import Any, NoReturn, TypeVar, TypeVarTuple, cast
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet
from django.db.models.sql import UpdateQuery

Arguments = TypeVarTuple("Arguments")
Row = TypeVar("Row")
Update = tuple[QuerySet[Any], Mapping[str, Any]]
"""The rows, and what to give to their `update`."""

_MOST_SHAPES = 64
_ONE, _CONSTANTS = "one", {"None": None, "True": True, "False": False}


class _StandIn(Expression):
    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]

    def __str__(self) -> NoReturn:
        raise TypeError("A prepared query can only pass its arguments on to the ORM.")


def _shape(argument: object) -> str | int:
    if argument is None or isinstance(argument, bool):
        return str(argument)
    return len(argument) if isinstance(argument, list | tuple) else _ONE


def _stand_ins(shapes: Sequence[str | int]) -> list[Any]:
    supply = map(_StandIn, count())

    def stand_in(shape: str | int) -> Any:
        if isinstance(shape, int):
            return list(islice(supply, shape))
        return next(supply) if shape == _ONE else _CONSTANTS[shape]

    return list(map(stand_in, shapes))


def _bound(params: Sequence[Any], arguments: Sequence[Any], connection: Any) -> list[Any]:
    values: list[Any] = []
    for argument in arguments:
        if isinstance(argument, list | tuple):
            values += argument
        elif argument is not None and not isinstance(argument, bool):
            values.append(argument)
    for place, value in enumerate(values):
        if isinstance(value, datetime):
            values[place] = connection.ops.adapt_datetimefield_value(value)
        elif isinstance(value, UUID) and not connection.features.has_native_uuid_field:
            values[place] = value.hex
    return [values[each.place] if isinstance(each, _StandIn) else each for each in params]


def _compiled_once(build: Any, compile_: Callable[[Any], Callable[..., Any]]) -> Any:
    @lru_cache(_MOST_SHAPES)
    def runner(*shapes: str | int) -> Callable[..., Any]:
        # In an empty context, so that the caller's scope cannot be compiled into everybody's query.
        return compile_(Context().run(build, *_stand_ins(shapes)))

    return wraps(build)(lambda *arguments: runner(*map(_shape, arguments))(arguments))


def _reader(rows: Any) -> Callable[[Sequence[Any]], list[Any]]:
    compiled = rows.query.get_compiler(DEFAULT_DB_ALIAS, elide_empty=False)
    sql, params = compiled.as_sql()
    converters = compiled.get_converters([column[0] for column in compiled.select[: compiled.col_count]])
    compiled.get_converters = lambda _columns: converters

    def read(arguments: Sequence[Any]) -> list[Any]:
        compiler, query = copy(compiled), copy(rows.query)
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        compiler.as_sql = lambda: (sql, _bound(params, arguments, compiler.connection))
        query.get_compiler = lambda *_database, **_options: compiler
        asked = SimpleNamespace(db=DEFAULT_DB_ALIAS, query=query, _fields=rows._fields, _known_related_objects={})
        return list(rows._iterable_class(asked))

    return read


def _writer(update: Update) -> Callable[[Sequence[Any]], int]:
    query: Any = update[0].query.chain(UpdateQuery)
    query.add_update_values(update[1])
    query.clear_ordering(force=True)
    sql, params = query.get_compiler(DEFAULT_DB_ALIAS, elide_empty=False).as_sql()

    def write(arguments: Sequence[Any]) -> int:
        connection = connections[DEFAULT_DB_ALIAS]
        with connection.cursor() as cursor:
            cursor.execute(sql, _bound(params, arguments, connection))
            return int(cursor.rowcount)

    return write


def prepared(build: Callable[[*Arguments], QuerySet[Any, Row]]) -> Callable[[*Arguments], list[Row]]:
    """Arguments are numbers, strings, UUIDs and times, given by position. Calling it gives the rows."""
    return cast("Callable[[*Arguments], list[Row]]", _compiled_once(build, _reader))


def prepared_update(build: Callable[[*Arguments], Update]) -> Callable[[*Arguments], int]:
    """Calling it gives the number of rows that matched."""
    return cast("Callable[[*Arguments], int]", _compiled_once(build, _writer))
