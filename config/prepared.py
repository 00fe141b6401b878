"""Queries that are written with the ORM, and compiled once. Compiling a small one costs ten times more than running it.

The function is called once with a stand-in for each argument, so it may only pass its arguments on to the ORM, and
must read nothing else that varies, such as the time. None, True and False are passed as they are, and a list as that
many stand-ins. For tenant models, use the decorators of the same names in `apps.projects.scope`.
"""

from collections.abc import Callable, Mapping, Sequence
from contextvars import Context
from datetime import datetime
from functools import lru_cache, wraps
from itertools import count, islice
from operator import itemgetter
from typing import Any, NoReturn, TypeVar, TypeVarTuple, cast
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, QuerySet
from django.db.models.query import (
    FlatValuesListIterable,
    ModelIterable,
    ValuesIterable,
    ValuesListIterable,
    get_related_populators,
)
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


def _with_words_in_place(sql: str, params: Sequence[Any]) -> tuple[str, list[Any]]:
    """SQLite plans a statement afresh every time that a partial index depends on a parameter."""
    words = [f"'{each}'" if isinstance(each, str) and each.isidentifier() else None for each in params]
    left = [each for each, word in zip(params, words, strict=True) if not word]
    return sql.replace("%%", "%%%%") % tuple(word or "%s" for word in words), left


def _instances(compiled: Any) -> Callable[[Sequence[Any]], Any]:
    model, own = compiled.klass_info["model"], compiled.klass_info["select_fields"]
    span = slice(own[0], own[-1] + 1)
    names = [column[0].target.attname for column in compiled.select[span]]
    related = get_related_populators(compiled.klass_info, compiled.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def instance(row: Sequence[Any]) -> Any:
        made = model.from_db(DEFAULT_DB_ALIAS, names, row[span])
        for populator in related:
            populator.populate(row, made)
        for name, place in compiled.annotation_col_map.items():
            setattr(made, name, row[place])
        return made

    return instance


_MAKERS: dict[type, Callable[[Any], Callable[[Sequence[Any]], Any]]] = {
    ModelIterable: _instances,
    ValuesIterable: lambda compiled: lambda row: dict(zip(compiled.query.selected, row, strict=True)),
    ValuesListIterable: lambda _compiled: tuple,
    FlatValuesListIterable: lambda _compiled: itemgetter(0),
}


def _reader(rows: Any) -> Callable[[Sequence[Any]], list[Any]]:
    compiled = rows.query.get_compiler(DEFAULT_DB_ALIAS, elide_empty=False)
    sql, params = _with_words_in_place(*compiled.as_sql())
    converters = compiled.get_converters([column[0] for column in compiled.select])
    make = _MAKERS[rows._iterable_class](compiled)

    def read(arguments: Sequence[Any]) -> list[Any]:
        connection = connections[DEFAULT_DB_ALIAS]
        with connection.cursor() as cursor:
            cursor.execute(sql, _bound(params, arguments, connection))
            found = cursor.fetchall()
        return list(map(make, compiled.apply_converters(found, converters) if converters else found))

    return read


def _writer(update: Update) -> Callable[[Sequence[Any]], int]:
    query: Any = update[0].query.chain(UpdateQuery)
    query.add_update_values(update[1])
    query.clear_ordering(force=True)
    sql, params = _with_words_in_place(*query.get_compiler(DEFAULT_DB_ALIAS, elide_empty=False).as_sql())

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
