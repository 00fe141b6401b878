"""When a scheduled Dance is next due."""

from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from apps.formats.files import Json


def next_time(schedule: Json, after: int) -> int:
    """In ms. Raises ValueError if the schedule cannot be read or never comes."""
    if "interval" in schedule:
        return after + int(schedule["interval"])
    try:
        start = datetime.fromtimestamp(after / 1000, ZoneInfo(schedule.get("timezone", "UTC")))
        return int(next(CronSim(schedule["cron"], start)).timestamp() * 1000)
    except (CronSimError, ZoneInfoNotFoundError, StopIteration, OSError) as error:
        raise ValueError(str(error)) from None
