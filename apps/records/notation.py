"""Numbers and dates as people and spreadsheets write them. What can be read in two ways is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Self

from apps.formats.files import Json, parse_json
from apps.wording import _

_EPOCH, _MS = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
_SPACERS = " '’\u00a0\u202f"
_NUMBERS = {
    mark: re.compile(rf"([+-]?)(\d*|[1-9]\d{{0,2}}(?:[{group}{_SPACERS}]\d{{3}})+)(?:[{mark}](\d*))?(e[+-]?\d+)?", re.I)
    for mark, group in (".,", ",.")
}
# Most numbers are short, and could not be anything else. They are not worth trying both ways.
_ORDINARY = re.compile(r"-?\d{1,15}(\.\d\d?)?")
_SHORTENED = re.compile(r"-?\d([.,]\d{1,5})?E\+(1[1-9]|[2-9]\d)")
_ALIKE = str.maketrans("23456789", "1" * 8)
_CLOCK = re.compile(r"(?:,? |T)(\d{1,2}):(\d\d)(?::(\d\d))?(?:\s?([AP])M)?\Z", re.I)
_DAY_OR_MONTH_FIRST = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4})\b")
_OTHER_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


class Unreadable(Exception):
    """The text is the cause and the cure."""


def quoted(text: str) -> str:
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def moment_of(ms: Json) -> datetime | None:
    try:
        return _EPOCH + ms * _MS if type(ms) is int else None
    except OverflowError:
        return None


def _numbers(text: str) -> dict[str, Json]:
    """What it is with each decimal mark that it may have."""
    found = {}
    for mark, pattern in _NUMBERS.items():
        if (parts := pattern.fullmatch(text.replace("−", "-"))) and (parts[2] or parts[3]):
            whole = re.sub(r"\D", "", parts[2]).lstrip("0") or "0"
            with suppress(ValueError):
                found[mark] = parse_json(f"{parts[1].strip('+')}{whole}.{parts[3] or 0}{parts[4] or ''}")
    return found


def _days(text: str) -> dict[str, date]:
    """What a date that ends in its year is, in each order that it may have."""
    found = {}
    if parts := _DAY_OR_MONTH_FIRST.match(text):
        first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
        # Nobody writes the month first with dots.
        orders = {"day": (second, first)} | ({} if parts[2] == "." else {"month": (first, second)})
        for order, (month, day) in orders.items():
            with suppress(ValueError):
                found[order] = date(year, month, day)
    return found


def _proven(readings: Iterable[dict[str, Json]]) -> set[str]:
    return {next(iter(each)) for each in readings if len(each) == 1}


@dataclass(frozen=True)
class Notation:
    decimal: str = ""
    """The mark, or "" if it is not known."""
    first: str = ""
    """Whether a date begins with its "day" or its "month", or "" if it is not known."""
    zone: tzinfo = UTC
    plain: bool = False
    """Whether 1.234 may be taken as programs write it."""

    def learned_from(self, numbers: Iterable[str], dates: Iterable[str], *, comma_separated: bool) -> Self:
        """One 1,5 or 31/12/2030 settles how the rest of a file is written."""
        # Only where its marks stand says anything of a number, so few of them need to be read.
        marks = _proven(_numbers(each) for each in {each.strip().translate(_ALIKE) for each in numbers})
        orders = _proven(_days(each.strip()) for each in set(dates))
        return replace(
            self,
            decimal=self.decimal or (min(marks) if len(marks) == 1 else ""),
            first=self.first or (min(orders) if len(orders) == 1 else ""),
            plain=comma_separated and not marks,
        )

    def number(self, text: str) -> Json:
        """None if it is no number."""
        if self.decimal != "," and _ORDINARY.fullmatch(text):
            return int(number) if (number := float(text)).is_integer() else number
        if _SHORTENED.fullmatch(text):
            message = _(
                "The spreadsheet has shortened a long number to %(text)s, so digits may be lost. Give the column the "
                "format “Number”, and save again.",
                text=quoted(text),
            )
            raise Unreadable(message)
        readings = _numbers(text)
        if mark := self.decimal or ("." if self.plain and "," not in text else ""):
            return readings.get(mark)
        if len(set(readings.values())) > 1:
            message = _(
                "%(text)s could be %(one)s or %(other)s. Say how the file writes numbers, or write it another way.",
                text=quoted(text),
                one=readings["."],
                other=readings[","],
            )
            raise Unreadable(message)
        return next(iter(readings.values()), None)

    def moment(self, text: str) -> int | None:
        """In ms. None if it is no date."""
        try:
            moment = datetime.fromisoformat(text) if text[4:5] == "-" else self._spelled(text)
        except ValueError:
            moment = self._spelled(text)
        if moment is None:
            return None
        ms = (moment.replace(tzinfo=moment.tzinfo or self.zone) - _EPOCH) // _MS
        # As in an app's own date fields, a day begins when it has begun both here and in UTC.
        return ms if ":" in text else max(ms, (moment.replace(tzinfo=UTC) - _EPOCH) // _MS)

    def _spelled(self, text: str) -> datetime | None:
        clock = _CLOCK.search(text)
        day = self._day(text[: clock.start()] if clock else text)
        hour, minute, second = (int(clock[n] or 0) for n in (1, 2, 3)) if clock else (0, 0, 0)
        if clock and clock[4] and hour <= 12:
            hour = hour % 12 + (12 if clock[4].upper() == "P" else 0)
        try:
            return datetime.combine(day, time(hour, minute, second)) if day else None
        except ValueError:
            return None

    def _day(self, text: str) -> date | None:
        if parts := _DAY_OR_MONTH_FIRST.fullmatch(text):
            readings = _days(text)
            if self.first and parts[2] != ".":
                return readings.get(self.first)
            if len(set(readings.values())) > 1:
                message = _(
                    "%(text)s could have the day or the month first. Say how the file writes dates, or write it "
                    "like 2030-01-31.",
                    text=quoted(text),
                )
                raise Unreadable(message)
            return next(iter(readings.values()), None)
        for pattern in _OTHER_DATES:
            with suppress(ValueError):
                return datetime.strptime(re.sub(r"[-/., 年月日]+", " ", text).strip(), pattern).date()
        return None


PLAIN = Notation(decimal=".")
