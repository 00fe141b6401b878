"""Honey comes in as a row. Once the row is committed, the Honey will run, exactly once."""

import secrets
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from celery import current_app
from django.db import transaction

from apps.hives import incidents, statements
from apps.hives.models import Hive, InboxItem
from apps.hives.quotas import quotas
from apps.runtime.hive import Envelope


def key_of(envelope: Envelope) -> str:
    return secrets.token_hex(16) if envelope.reply_id is None else f"{envelope.tab}:{envelope.reply_id}"


def post(hive: Hive, *envelopes: Envelope) -> None:
    statements.add_to_inbox(hive, [(key_of(each), vars(each)) for each in envelopes])
    transaction.on_commit(partial(ask_for_drain, hive), robust=True)


def already_posted(hive: Hive, envelopes: Sequence[Envelope]) -> set[str]:
    """The keys of those that have run or will run."""
    same = InboxItem.objects.filter(hive=hive.id, key__in=[key_of(each) for each in envelopes])
    return set(same.values_list("key", flat=True))


def backlog(hive: Hive) -> int:
    return InboxItem.objects.filter(hive=hive.id, envelope__isnull=False).count()


def is_full(hive: Hive) -> bool:
    if full := backlog(hive) >= quotas().waiting_honey:
        incidents.note(hive, incidents.Kind.WAITING_HONEY)
    return full


def ask_for_drain(hive: Hive, *, in_seconds: float | None = None) -> None:
    send_hint(hive.project_id, hive.id, in_seconds)


def send_hint(project_id: UUID, hive_id: int, in_seconds: float | None = None) -> None:
    """Only a hint: the sweep finds whatever a lost task would have done."""
    current_app.send_task("hives.drain", (str(project_id), hive_id), countdown=in_seconds, ignore_result=True)
