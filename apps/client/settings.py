"""How much the person gives. It is read before each task, so a change applies at once, at every door."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime, time, timedelta
from typing import Any

from apps.client.home import Home
from apps.signing.keyring import Unusable
from apps.wording import _

ROLES = ("scout", "architect", "tester", "builder", "reviewer", "guard")

_FILE = "settings"
_HOURS = re.compile(r"\s*(\d\d?)(?::(\d\d))?\s*[-–]\s*(\d\d?)(?::(\d\d))?\s*", re.ASCII)


@dataclass(frozen=True)
class Settings:
    """Raises Unusable for a value that makes no sense."""

    roles: tuple[str, ...] = ROLES
    per_day: int = 20
    """Cards and guards' seats, from one local midnight to the next."""
    quiet: str = ""
    """Local hours in which no task is taken, such as `23:00-07:00`."""
    is_paused: bool = False

    def __post_init__(self) -> None:
        if not self.roles or not set(self.roles) <= set(ROLES):
            raise Unusable(_("Those are not roles. Choose one or more of %(roles)s.", roles=", ".join(ROLES)))
        if type(self.per_day) is not int or self.per_day < 0:
            raise Unusable(_("That is not a number of tasks a day. Give a whole number, such as 20."))
        object.__setattr__(self, "roles", tuple(role for role in ROLES if role in self.roles))
        object.__setattr__(self, "quiet", "-".join(f"{each:%H:%M}" for each in _span(self.quiet)) if self.quiet else "")

    def quiet_until(self, now: datetime) -> datetime | None:
        """None outside the quiet hours."""
        if not self.quiet:
            return None
        start, end = (datetime.combine(now, each, now.tzinfo) for each in _span(self.quiet))
        day = timedelta(days=1)
        start -= day * (start > now)
        end += day * (end <= now)
        return end if end - start < day else None


def _span(hours: str) -> tuple[time, time]:
    if found := _HOURS.fullmatch(hours):
        numbers = [int(each or 0) for each in found.groups()]
        ends = list(zip(numbers[::2], numbers[1::2], strict=True))
        if all(minute < 60 and (hour, minute) <= (24, 0) for hour, minute in ends):
            start, end = (time(hour % 24, minute) for hour, minute in ends)
            if start != end:
                return start, end
    raise Unusable(_("Those are not quiet hours. Give two different times, such as 23-7 or 22:30-06:45."))


PRESETS = {"full": Settings(), "light": Settings(roles=("guard",)), "night": Settings(quiet="08:00-22:00")}


def load(home: Home) -> Settings:
    """A damaged file stops the work. The defaults might give more than the person meant to."""
    stored = home.read(_FILE, {})
    try:
        settings = Settings(**stored)
    except (TypeError, Unusable):
        raise home.damaged(_FILE) from None
    if not isinstance(settings.is_paused, bool):
        raise home.damaged(_FILE)
    return settings


def save(home: Home, settings: Settings) -> None:
    home.write(_FILE, asdict(settings))


def change(home: Home, preset: str | None = None, **changes: Any) -> Settings:
    """Without losing what another process changes meanwhile. A preset leaves a pause on, and mends a damaged file."""
    with home.locked(_FILE):
        try:
            before = load(home)
        except Unusable:
            if not preset:
                raise
            before = Settings()
        start = replace(PRESETS[preset], is_paused=before.is_paused) if preset else before
        save(home, after := replace(start, **changes))
    return after
