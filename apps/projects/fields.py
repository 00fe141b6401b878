import json
from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import Any

from django.db import models
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Contains


class JsonText(models.Field):
    """JSON kept as ASCII text. PostgreSQL's own JSON type reorders keys and refuses NUL, and SQLite's does neither."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, expression: object, connection: object) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))


def mentioning(column: str, ids: Collection[str]) -> Q:
    """An id may be anywhere in the JSON, also as part of a longer text, where no index finds it."""
    return reduce(or_, (Q(Contains(Cast(column, TextField()), each)) for each in ids))
