import json
from typing import Any

from django.db import models


class JsonText(models.Field):
    """JSON kept as ASCII text. PostgreSQL's own JSON type reorders keys and refuses NUL, and SQLite's does neither."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, expression: object, connection: object) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))
