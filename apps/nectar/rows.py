"""Adds rows without making models of them. A verified Bee takes about a hundred, too many for `bulk_create`."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache, partial
from itertools import islice

from django.db import DEFAULT_DB_ALIAS, connections, models

_AT_ONCE = 100


def insert(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Hashable]], *, on_conflict: str = ""
) -> list[int]:
    """Gives their ids, in order. In `on_conflict`, the row that is there already is called `held`."""
    connection, known = connections[DEFAULT_DB_ALIAS], {field.name: field for field in model._meta.fields}
    fields, quote = [known[name] for name in names], connection.ops.quote_name
    prepare = [cache(partial(field.get_db_prep_value, connection=connection)) for field in fields]
    into = f"{quote(model._meta.db_table)} AS held ({', '.join(quote(str(field.column)) for field in fields)})"
    one_row, ids = f"({', '.join(['%s'] * len(fields))})", list[int]()
    left = iter(rows)
    with connection.cursor() as cursor:
        while some := list(islice(left, _AT_ONCE)):
            values = [prepared(value) for row in some for prepared, value in zip(prepare, row, strict=True)]
            cursor.execute(
                f"INSERT INTO {into} VALUES {', '.join([one_row] * len(some))} {on_conflict} RETURNING id", values
            )
            ids += [row[0] for row in cursor.fetchall()]
    return ids
