"""Follows each project's chain with a cursor, so that earning adds nothing to a request.

The cursor moves in the transaction that pays, under the project's lock, so nothing is paid twice or left out.
"""

import json
import logging
import time
from contextlib import suppress
from dataclasses import asdict

from django.db import InterfaceError, OperationalError
from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce

from apps.merit.earning import READS, Earnings, Memory
from apps.merit.lines import lines_of
from apps.nectar.ledger import enter
from apps.nectar.models import Cursor
from apps.projects.changes import Gone, changing, record
from apps.projects.models import Project
from apps.registry.models import Entry

logger = logging.getLogger(__name__)

_SECONDS_A_SWEEP = 1


def sweep(seconds: float = _SECONDS_A_SWEEP) -> None:
    """It takes projects in no order, so that one that is always busy cannot keep another waiting."""
    deadline = time.monotonic() + seconds
    unread = Entry.objects.filter(chain=OuterRef("id"), number__gt=OuterRef("through"))
    projects = Project.objects.annotate(through=Coalesce("cursor__number", 0)).filter(Exists(unread))
    for project in projects.only("id").order_by("?"):
        try:
            with suppress(Gone):
                catch_up(project)
        except (InterfaceError, OperationalError):
            raise
        except Exception:
            logger.exception("The nectar of project %s could not be entered", project.id)
        if time.monotonic() > deadline:
            return


def catch_up(project: Project) -> None:
    with changing(project):
        cursor = Cursor.objects.filter(project=project).first() or Cursor(project=project)
        unread = Entry.objects.filter(chain=project.id, number__gt=cursor.number).order_by("number")
        earnings = Earnings(Memory(**cursor.memory))
        rows = unread.filter(kind__in=READS, body__isnull=False).values_list("number", "at", "kind", "body__text")
        for number, at, kind, text in rows:
            earnings.take(number, at, kind, json.loads(text))
        if earnings.awards:
            record(project, "nectar.awarded", awards=lines_of(earnings.awards))
        cursor.number = unread.values_list("number", flat=True).last() or cursor.number
        cursor.memory = asdict(earnings.memory)
        cursor.save()
        if earnings.awards or earnings.deeds:
            enter(project.id, earnings.awards, earnings.deeds)
