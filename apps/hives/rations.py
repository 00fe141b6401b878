"""Quotas on how often an app may do something, counted in the database so that they hold across processes."""

from django.db import transaction

from apps.hives import incidents
from apps.hives.commits import now_ms
from apps.hives.models import Hive, Ration
from apps.hives.quotas import MINUTE_MS, Meter, quotas

_SPANS = {"minute": MINUTE_MS, "hour": 60 * MINUTE_MS, "day": 24 * 60 * MINUTE_MS}


def take(hive: Hive, quota: str) -> bool:
    """Spend one, or tell the owner that none was left. A preview has a ration of its own.

    `quota` is a field of Quotas whose name ends in its span, such as `fetches_an_hour`.
    """
    amount, now = getattr(quotas(), quota), now_ms()
    with transaction.atomic():
        rations = Ration.objects.select_for_update()
        ration, _is_new = rations.get_or_create(project_id=hive.project_id, name=f"{hive.kind} {quota}")
        meter = Meter(amount, _SPANS[quota.rpartition("_")[2]], ration.paid_until)
        meter.spend(1, now)
        # Less than a millisecond over is rounding.
        if is_within := meter.rest(now) < 1:
            Ration.objects.filter(id=ration.id).update(paid_until=meter.paid_until)
    if not is_within:
        incidents.note(hive, incidents.Kind.RATION, f"{amount:,} {quota.replace('_', ' ')}")
    return is_within
