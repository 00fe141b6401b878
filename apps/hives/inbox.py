"""Honey comes in as a row. Once the row is committed, the Honey will run, exactly once."""

import secrets
from dataclasses import asdict

from celery import current_app
from django.db import transaction

from apps.hives.models import Hive, InboxItem
from apps.runtime.hive import Envelope


def post(hive: Hive, envelope: Envelope) -> None:
    key = secrets.token_hex(16) if envelope.reply_id is None else f"{envelope.tab}:{envelope.reply_id}"
    item = InboxItem(project_id=hive.project_id, hive_id=hive.id, key=key, envelope=asdict(envelope))
    InboxItem.objects.bulk_create([item], ignore_conflicts=True)
    transaction.on_commit(lambda: ask_for_drain(hive), robust=True)


def ask_for_drain(hive: Hive, *, in_seconds: float | None = None) -> None:
    """Only a hint: the sweep finds whatever a lost task would have done."""
    current_app.send_task("hives.drain", (str(hive.project_id), hive.id), countdown=in_seconds, ignore_result=True)
