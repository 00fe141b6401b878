"""Takes a service's signed message, and hands it to the live app exactly once."""

import hashlib
import json
from http import HTTPStatus
from urllib.parse import unquote_to_bytes

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from apps.formats.files import Json, parse_json
from apps.formats.trimming import Unfit
from apps.hives import inbox, rations
from apps.hives.commits import now_ms
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.outside.connections import WEBHOOK, Connection, connections_in, key_for, note_use
from apps.outside.models import Receipt
from apps.outside.signatures import Headers, Unsigned, verify
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.runtime.calls.outside import delivery
from apps.runtime.envelope import Envelope
from apps.runtime.program import Program
from apps.wording import english

# GitHub's default is a form with this one field.
_IN_A_FORM = b"payload="


class NotTaken(Exception):
    """The message was signed. It leaves no receipt, so it can be sent again."""

    def __init__(self, status: HTTPStatus, trouble: str) -> None:
        super().__init__(trouble)
        self.status = status


def receive(slug: str, name: str, headers: Headers, body: bytes) -> None:
    """A wrong signature looks the same as a missing app. Only the owner is told which it was."""
    project = get_object_or_404(Project, slug=slug)
    with in_projects(project.id):
        hive = get_object_or_404(Hive.objects, kind=Hive.Kind.LIVE)
        if project.is_taken_down or not (connection := connections_in(hive, WEBHOOK).get(name)):
            raise Http404
        try:
            if not (secret := key_for(project, connection)):
                raise Unsigned(english("A message came before you had entered the secret, so it was refused."))
            _take(hive, connection, verify(connection.terms["signedBy"], secret, headers, body, now_ms() / 1000), body)
        except (Unsigned, NotTaken) as trouble:
            note_use(project, connection, str(trouble))
            raise (Http404() if isinstance(trouble, Unsigned) else trouble) from None
        note_use(project, connection)


def _document(body: bytes) -> Json:
    if body.startswith(_IN_A_FORM):
        body = unquote_to_bytes(body.removeprefix(_IN_A_FORM).replace(b"+", b" "))
    try:
        return parse_json(body)
    except ValueError:
        trouble = english("A message was not JSON. Choose JSON in the service's settings for the webhook.")
        raise NotTaken(HTTPStatus.BAD_REQUEST, trouble) from None


def _digest(connection: Connection, signed_id: str, document: Json, body: bytes) -> str:
    """Stripe signs each try afresh, and its body counts the tries still to come. The event's id stays the same."""
    event = document.get("id") if connection.terms["signedBy"] == "stripe" and isinstance(document, dict) else None
    known_by = json.dumps(named).encode() if (named := signed_id or event) else body
    return hashlib.sha256(connection.id.encode() + known_by).hexdigest()[:32]


def _as_honey(program: Program, connection: Connection, document: Json) -> Envelope:
    try:
        envelope = delivery(program.bundle["permissions"]["webhooks"], connection.name, document)
    except Unfit:
        trouble = english("What the app reads of a message was over 64 KB. Ask for a change that reads less.")
        raise NotTaken(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, trouble) from None
    if any(program.guest.call("check", type=envelope.honey["type"], payloads=[envelope.honey["payload"]])["errors"]):
        trouble = english(
            "A message did not have the shape that the app expects, so it was left out. If it matters, ask for a "
            "change, and then have the service send it again."
        )
        # It may be a kind of event that the app has no use for, and senders turn off an address that keeps failing.
        raise NotTaken(HTTPStatus.ACCEPTED, trouble)
    return envelope


def _take(hive: Hive, connection: Connection, signed_id: str, body: bytes) -> None:
    document = _document(body)
    receipt: Json = {"project_id": hive.project_id, "digest": _digest(connection, signed_id, document, body)}
    if Receipt.objects.filter(**receipt).exists():
        return
    envelope = _as_honey(compiled(hive.project_id, hive.release_id).program, connection, document)
    if inbox.is_full(hive) or not rations.take(hive, "webhooks_a_day"):
        trouble = english("A message was refused because the app had met a limit. Its Activity page says which.")
        raise NotTaken(HTTPStatus.TOO_MANY_REQUESTS, trouble)
    with transaction.atomic():
        if Receipt.objects.get_or_create(**receipt)[1]:
            inbox.post(hive, envelope)
