"""One pool of everything that is lent. It decides and counts, and calls no model. Threads and processes may share it.

    request = Request(size=len(body), is_personal=True)
    with pool.personal():
        for choice in pool.candidates(request):
            if call := pool.reserve(choice, request):
                reply = ...  # choice.source, choice.model.name and choice.most_tokens say whom to ask, and for how much
                calling.account(pool, call, question, reply)

- A call is charged its worst case before it is made, so a crash can only overcount.
- Every method reads the files afresh, and raises `Unusable` if one is damaged.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from apps.client.allowing import is_allowed
from apps.client.engine import refusals, usage
from apps.client.engine.calls import Call, Choice, Request
from apps.client.engine.quotas import Left, charge, has_quota, left_for, next_day, worst_cost
from apps.client.engine.sources import TIERS, Model, sources
from apps.client.engine.usage import Pause, Record, Usage
from apps.client.home import Home
from apps.llm.providers.exchange import BYTES_PER_TOKEN, TEMPLATE_TOKENS, Trouble
from apps.wording import _

PERSONAL_SECONDS = 10
_LEAST_ANSWER = 1000
# What costs the person least comes first. A model on their own computer is usually weaker than a hosted one.
_KINDS = ("free", "local", "subscription", "paid")


@dataclass(frozen=True)
class Lent:
    """One model as it stands, with no secret. `calls` is today's, if there is a quota, and `money` this month's.

    A source's models share its money, and its calls unless `is_counted_by_model`. `aside` says why it is not in use.
    """

    id: str
    source: str
    service: str
    kind: str
    model: Model
    calls: Left | None
    is_counted_by_model: bool
    money: Left | None
    record: Record
    aside: str
    aside_until: float


class Pool:
    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self.home, self._clock = home, clock
        self._lock, self._personal_calls, self._personal_until = threading.Lock(), 0, 0.0

    def lent(self) -> list[Lent]:
        used, now = usage.read(self.home), self._clock()
        return [_lent(choice, used, now) for choice in self._all()]

    def candidates(self, request: Request) -> list[Choice]:
        """The models that can take it now, best first. A subscription has no API: run it with `calling.ask`."""
        used, now = usage.read(self.home), self._clock()
        able = [each for each in self.suited(request) if _is_ready(each, request, used, now)]
        return sorted(able, key=lambda choice: _rank(choice, request, used))

    def suited(self, request: Request) -> list[Choice]:
        """The models that are named, allowed and large enough, whether or not they can take it now."""
        tokens_in = request.size // BYTES_PER_TOKEN + TEMPLATE_TOKENS
        wanted = request.most_tokens or math.inf
        return [
            replace(each, most_tokens=int(min(each.most_tokens, wanted, room)))
            for each in self._all()
            if request.model in ("", "auto", each.id, each.model.name)
            and not each.source.unaccepted_risk
            and is_allowed(request.allowed, each.source.kind, each.model.name)
            and (room := each.model.context - tokens_in) >= min(wanted, _LEAST_ANSWER)
        ]

    def seconds_to_wait(self, request: Request) -> float | None:
        """Until the first suited model that is only set aside is back. None if waiting for one would not help."""
        used, now = usage.read(self.home), self._clock()
        able = [each for each in self.suited(request) if has_quota(each, request, used, now)]
        pauses = [_pause(each, request.size, used, now) for each in able]
        return min((pause.until - now if pause else 0 for pause in pauses), default=None)

    def reserve(self, choice: Choice, request: Request) -> Call | None:
        """Charges the worst case. None if it no longer fits, or if it is the swarm's and the person comes first."""
        if not request.is_personal and self.is_personal_first:
            return None
        with usage.changing(self.home) as used:
            if not _is_ready(choice, request, used, now := self._clock()):
                return None
            call = Call(choice, request, now, worst_cost(choice, request))
            charge(call, used, 1, call.reserved)
        return call

    def settle(self, call: Call, tokens_in: int, tokens_out: int) -> None:
        """Once for each call, with what it used, as `Reply.spent` gives it. With no tokens it counts as no call."""
        was_made = bool(tokens_in or tokens_out)
        with usage.changing(self.home) as used:
            charge(call, used, 0 if was_made else -1, call.choice.model.cost(tokens_in, tokens_out) - call.reserved)

    def answered(self, call: Call) -> None:
        """Ends the back-off of a model that has answered."""
        with usage.changing(self.home) as used:
            for name in (call.choice.id, call.choice.source.name):
                if name in used.pauses and used.pauses[name].until <= call.began:
                    del used.pauses[name]

    def refused(
        self, call: Call, trouble: Trouble, retry_after: float = 0, detail: str = "", *, is_for_today: bool = False
    ) -> str:
        """Sets the model, or its whole source, aside. Gives a line that says so, or "" if that was not called for.

        `detail` is the service's words, with no key in them. A fault in a personal request sets nothing aside.
        """
        choice, rule, now = call.choice, refusals.RULES.get(trouble), self._clock()
        if not rule or (rule.is_about_request and call.request.is_personal):
            return ""
        name = choice.source.name if rule.is_whole_source else choice.id
        if is_for_today:
            name = choice.id if choice.source.is_counted_by_model else choice.source.name
            retry_after = next_day(choice.source, now) - now
        with usage.changing(self.home) as used:
            times = used.pauses[name].times + 1 if name in used.pauses else 1
            until = now + refusals.seconds_aside(rule, times, retry_after)
            used.pauses[name] = Pause(trouble, until, times, call.request.size if trouble == Trouble.TOO_LONG else 0)
        line = _("%(name)s is set aside until %(time)s.", name=name, time=when(until, now))
        return f"{line} {refusals.reason(trouble)}" + (f" ({detail})" if detail else "")

    def judged(self, choice: Choice, *, has_passed: bool) -> None:
        """Adds a verdict on one of the swarm's answers to the model's own record."""
        with usage.changing(self.home) as used:
            record = used.records.setdefault(choice.id, Record())
            record.passed += has_passed
            record.failed += not has_passed

    def restore(self, source: str) -> None:
        """Brings back whatever of this source was set aside. What it has used still counts."""
        with usage.changing(self.home) as used:
            used.pauses = {name: each for name, each in used.pauses.items() if name.partition("/")[0] != source}

    @contextmanager
    def personal(self) -> Iterator[None]:
        """Meanwhile, and for 10 s after, this pool starts no call of the swarm's, and one on a local model yields."""
        with self._lock:
            self._personal_calls += 1
        try:
            yield
        finally:
            with self._lock:
                self._personal_calls -= 1
                self._personal_until = self._clock() + PERSONAL_SECONDS

    @property
    def is_personal_first(self) -> bool:
        with self._lock:
            return bool(self._personal_calls) or self._clock() < self._personal_until

    def _all(self) -> list[Choice]:
        return [Choice(source, model, model.most_tokens) for source in sources(self.home) for model in source.models]


def when(moment: float, now: float) -> str:
    return time.strftime("%H:%M:%S" if moment - now < refusals.DAY / 2 else "%Y-%m-%d %H:%M", time.localtime(moment))


def _pause(choice: Choice, size: int, used: Usage, now: float) -> Pause | None:
    found = filter(None, map(used.pauses.get, (choice.source.name, choice.id)))
    return max((each for each in found if each.until > now and size >= each.size), key=lambda e: e.until, default=None)


def _is_ready(choice: Choice, request: Request, used: Usage, now: float) -> bool:
    return has_quota(choice, request, used, now) and not _pause(choice, request.size, used, now)


def _rank(choice: Choice, request: Request, used: Usage) -> tuple[float, ...]:
    """Strong enough for the tier, then free before paid for, then by its record, its tier and its context."""
    tier, kind = TIERS.index(choice.model.tier), _KINDS.index(choice.source.kind)
    shortfall, costs = max(TIERS.index(request.tier) - tier, 0), choice.source.kind in ("subscription", "paid")
    return shortfall, costs, -used.records.get(choice.id, Record()).score, kind, -tier, -choice.model.context


def _lent(choice: Choice, used: Usage, now: float) -> Lent:
    source, (calls, money), pause = choice.source, left_for(choice, used, now), _pause(choice, 0, used, now)
    return Lent(
        id=choice.id,
        source=source.name,
        service=source.service,
        kind=source.kind,
        model=choice.model,
        calls=calls,
        is_counted_by_model=source.is_counted_by_model,
        money=money,
        record=used.records.get(choice.id, Record()),
        aside=refusals.reason(pause.trouble) if pause else source.unaccepted_risk,
        aside_until=pause.until if pause else 0,
    )
