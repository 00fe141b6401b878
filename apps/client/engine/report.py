"""What is lent, in words for a terminal."""

import time
from collections.abc import Iterator
from itertools import groupby

from apps.client.engine.pool import Lent, when
from apps.client.engine.quotas import Left
from apps.wording import _


def lines(lent: list[Lent]) -> Iterator[str]:
    kinds = {"free": _("free key"), "local": _("local"), "paid": _("paid key"), "subscription": _("subscription")}
    for name, group in groupby(lent, lambda each: each.source):
        first, *_rest = models = list(group)
        shared = [_money(first.money), "" if first.is_counted_by_model else _calls(first.calls)]
        yield " · ".join(filter(None, [f"{name} ({kinds[first.kind]})", *shared]))
        for each in models:
            yield "  " + " · ".join(filter(None, _facts(each)))


def _facts(lent: Lent) -> Iterator[str]:
    yield from (lent.model.name, lent.model.tier, _("%(count)s tokens", count=f"{lent.model.context:,}"))
    if lent.is_counted_by_model:
        yield _calls(lent.calls)
    if tried := lent.record.passed + lent.record.failed:
        yield _("%(passed)s of %(tried)s answers passed", passed=lent.record.passed, tried=tried)
    if lent.aside_until:
        yield _("Set aside until %(time)s. %(why)s", time=when(lent.aside_until, time.time()), why=lent.aside)
    elif lent.aside:
        yield _("Off until you add it again with --accept-risk. %(why)s", why=lent.aside)


def _calls(left: Left | None) -> str:
    if not left:
        return ""
    counts = {name: int(value) for name, value in vars(left).items()}
    return _("%(personal)s of %(whole)s calls left today, %(swarm)s of them for the swarm", **counts)


def _money(left: Left | None) -> str:
    if not left:
        return ""
    if not left.whole:
        return _("Unused until you give it a budget with “waggle engine set”.")
    sums = {name: f"{value:.2f}" for name, value in vars(left).items()}
    return _("%(personal)s of %(whole)s left this month, %(swarm)s of it for the swarm", **sums)
