"""Exports and audits as a reader would, and tampers as someone with the database or the key could."""

import io
import json

from django.contrib.auth.models import AnonymousUser
from django.db import transaction

from apps.audit import exports
from apps.audit.auditor import Auditor
from apps.audit.readers import Readers
from apps.evidence.exporting import write_export
from apps.evidence.gathering import every_chain, gather
from apps.projects.changes import changing, record
from apps.registry.chain import append, signing_key
from apps.registry.models import Entry


def export(project, person=None, **choices):
    write_export(person or AnonymousUser(), project, file := io.BytesIO(), **choices)
    return file.getvalue()


def audit(content, since=None, **options):
    earlier = since and Auditor().remember(exports.read(io.BytesIO(since)))
    return Auditor(since=earlier, **options).audit(exports.read(io.BytesIO(content)))


def audit_stored(since=None):
    earlier = since and Auditor().remember(exports.read(io.BytesIO(since)))
    return Auditor(since=earlier, are_stored=True).audit(gather(every_chain(), Readers.SEALED))


def codes(report):
    return {finding.code for finding in report.findings}


def records_in(content):
    return [json.loads(line) for line in content.splitlines()]


def signed_again(records):
    """The export of a server that lies."""
    exports.write([each for each in records if each["is"] != "end"], signing_key(), file := io.BytesIO())
    return file.getvalue()


def note(project, kind="answer.submitted", **facts):
    with changing(project):
        record(project, kind, **facts)


def sign_again_from(chain, number):
    """The same kinds and bodies, under new salts: another history, every entry of it well signed."""
    tail = Entry.objects.filter(chain=chain, number__gte=number)
    said = list(tail.order_by("number").values_list("kind", "body__text"))
    with transaction.atomic():
        tail.delete()
        for kind, text in said:
            append(chain, kind, json.loads(text))
