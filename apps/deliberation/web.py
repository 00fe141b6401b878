"""A request names no tool, so a seat reaches the web only through a model that searches by itself."""

import re

from apps.deliberation.manifest import Seat

_SEARCHING = re.compile("online|search|sonar|web|compound", re.IGNORECASE)


def searches(model: str) -> bool:
    return bool(_SEARCHING.search(model))


def may_sit(model: str, seat: Seat) -> bool:
    return seat.may_use("web_search") or not searches(model)
