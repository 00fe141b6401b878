"""When a scheduled Dance is next due."""

from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from apps.formats.files import Json
from apps.wording import _


def next_time(schedule: Json, after: int) -> int:
    """In ms. Raises ValueError if the schedule cannot be read or never comes."""
    if "interval" in schedule:
        return after + int(schedule["interval"])
    try:
        zone = ZoneInfo(schedule.get("timezone", "UTC"))
    except (ZoneInfoNotFoundError, OSError, ValueError):
        raise ValueError(_("its time zone is not a name such as Europe/Paris")) from None
    try:
        start = datetime.fromtimestamp(after / 1000, zone)
        return int(next(CronSim(schedule["cron"], start)).timestamp() * 1000)
    except (CronSimError, StopIteration) as error:
        raise ValueError(str(error)) from None
