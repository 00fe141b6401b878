"""Runs the rules over what several projects' chains have gained. It takes no lock, and writes nothing."""

import json
from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q

from apps.formats.files import Json
from apps.merit.earning import Earnings, Memory
from apps.merit.rules import RULES, notes_for, take
from apps.nectar.models import Cursor, Note
from apps.registry.models import Entry

MOST_ENTRIES = 400


@dataclass
class Reading:
    start: int
    """Where the project's cursor was."""
    end: int
    earnings: Earnings
    entries: list[tuple[int, datetime, str, Json]] = field(default_factory=list)
    stored: dict[str, tuple[int, dict[str, Any]]] = field(default_factory=dict)
    """The id and the facts of each note, as they were."""


def read(heads: Mapping[UUID, int]) -> dict[UUID, Reading]:
    """As far as each chain's head, or until it has had enough entries for one short transaction."""
    cursors = {
        row[0]: row[1:] for row in Cursor.objects.filter(project__in=heads).values_list("pk", "number", "memory")
    }
    readings = {}
    for chain, head in heads.items():
        start, memory = cursors.get(chain, (0, {}))
        if start < head:
            readings[chain] = Reading(start, head, Earnings(Memory(**memory)))
    if readings:
        _fetch_entries(readings)
        _fetch_notes(readings)
    for reading in readings.values():
        for entry in reading.entries:
            take(reading.earnings, *entry)
    return readings


def _fetch_entries(readings: dict[UUID, Reading]) -> None:
    unread = [Q(chain=chain, number__gt=reading.start) for chain, reading in readings.items()]
    entries = Entry.objects.filter(Q(*unread, _connector=Q.OR), kind__in=RULES, body__isnull=False).order_by(
        "chain", "number"
    )
    rows = list(entries.values_list("chain", "number", "at", "kind", "body__text")[:MOST_ENTRIES])
    for chain, number, at, kind, text in rows:
        readings[chain].entries.append((number, at, kind, json.loads(text)))
    for reading in readings.values():
        last = reading.entries[-1][0] if reading.entries else reading.start
        reading.end = last if len(rows) == MOST_ENTRIES else max(last, reading.end)


def _fetch_notes(readings: dict[UUID, Reading]) -> None:
    wanted: dict[UUID, set[str]] = defaultdict(set)
    for chain, reading in readings.items():
        for _number, _at, kind, facts in reading.entries:
            wanted[chain].update(notes_for(kind, facts))
    # Both columns are in one index, so the pairs that nobody wants cost less than a condition for each project would.
    notes = Note.objects.filter(project__in=wanted, name__in=set().union(*wanted.values()))
    for note, chain, name, facts in notes.values_list("id", "project", "name", "facts"):
        if name in wanted[chain]:
            readings[chain].stored[name] = note, facts
            readings[chain].earnings.notes[name] = deepcopy(facts)
