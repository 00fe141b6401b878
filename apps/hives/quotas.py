"""What one Hive may use, and the meter for whatever is rationed over time. docs/hives.md lists the settings."""

import os
from dataclasses import dataclass, fields
from functools import cache

from django.core.exceptions import ImproperlyConfigured

from apps.wording import _

MINUTE_MS = 60_000


@dataclass(frozen=True)
class Quotas:
    """The operator sets each with WAGGLE_QUOTA_ and its name in capitals."""

    instructions_a_minute: int = 6_000_000_000
    records: int = 1_000_000
    file_megabytes: int = 2_000
    file_megabytes_a_person: int = 250
    waiting_runs: int = 100_000
    waiting_honey: int = 5_000
    sockets: int = 2_000
    honey_a_second: int = 300
    fetches_an_hour: int = 1_000
    webhooks_a_day: int = 10_000
    waiting_emails: int = 5_000
    emails_a_day: int = 1_000
    emails_to_one_person_a_day: int = 20
    people_in_voice_rooms: int = 200


@cache
def quotas() -> Quotas:
    chosen = {}
    for each in fields(Quotas):
        name = f"WAGGLE_QUOTA_{each.name.upper()}"
        if text := os.environ.get(name):
            if not text.isdecimal() or int(text) == 0:
                message = _("%(name)s must be a whole number above 0, but it is “%(text)s”.", name=name, text=text)
                raise ImproperlyConfigured(message)
            chosen[each.name] = int(text)
    return Quotas(**chosen)


@dataclass
class Meter:
    """Allows `amount` in each `span`, all at once if need be. Its whole state is one time, so a row can hold it."""

    amount: float
    span: float
    paid_until: float = 0
    """When everything spent so far will have been earned."""

    def spend(self, cost: float, now: float) -> None:
        self.paid_until = max(self.paid_until, now) + cost * self.span / self.amount

    def rest(self, now: float) -> float:
        """How long it is until more may be spent."""
        return max(0, self.paid_until - self.span - now)

    def take(self, now: float) -> bool:
        """Spend one, if that is allowed."""
        if self.rest(now):
            return False
        self.spend(1, now)
        return True


def instruction_meter(paid_until: int) -> Meter:
    """Its times are in ms."""
    return Meter(quotas().instructions_a_minute, MINUTE_MS, paid_until)
