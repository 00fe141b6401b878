"""Awards and deeds as the registry and the live state list them: short rows, since there is one for every cell."""

from collections.abc import Iterable
from datetime import datetime

from apps.formats.files import Json
from apps.merit.earning import Award, Deed


def lines_of(rows: Iterable[Award | Deed]) -> list[Json]:
    return [[row.number, row.at.isoformat(), *row[2:]] for row in rows]


def awards_in(lines: Json) -> list[Award]:
    return [Award(number, datetime.fromisoformat(at), *rest) for number, at, *rest in lines]


def deeds_in(lines: Json) -> list[Deed]:
    return [Deed(number, datetime.fromisoformat(at), *rest) for number, at, *rest in lines]
