"""A preview keeps its first turns, so that its owner can approve them for every later version."""

import json
import secrets
from itertools import takewhile

from apps.formats.files import Json
from apps.hives.models import Hive, Take

MOST_TAKES = 200
_LARGEST_TAKE = 20_000


def seed_for(hive: Hive) -> str | None:
    """The seed of the Hive's next turn, if that turn is to be kept."""
    return secrets.token_hex(16) if hive.kind == Hive.Kind.PREVIEW and hive.version <= MOST_TAKES else None


def keep(hive: Hive, take: Json) -> None:
    """Call it in the transaction of the take's commit. One that is too large ends the series."""
    Take.objects.create(
        project_id=hive.project_id, hive_id=hive.id, content=take if len(json.dumps(take)) <= _LARGEST_TAKE else None
    )


def kept_by(hive: Hive) -> list[Json]:
    """The Hive's start, and each turn since."""
    return list(takewhile(bool, Take.objects.filter(hive=hive).order_by("id").values_list("content", flat=True)))
