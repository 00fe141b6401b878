"""A request names no tool, so a seat reaches the web only through a model that searches by itself."""

import re

from apps.deliberation.manifest import Seat

_SEARCHING = re.compile("online|search|sonar|web|compound", re.IGNORECASE)


def may_sit(model: str, seat: Seat) -> bool:
    return seat.may_use("web_search") or not _SEARCHING.search(model)
