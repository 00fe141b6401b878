"""Stored entries, anchors and the seal, in the form that an audit takes. Nothing here uses a key."""

from collections.abc import Iterator
from uuid import UUID

from apps.audit.anchors import Head
from apps.audit.chains import keys_in
from apps.audit.entries import SITE
from apps.audit.exports import ERASED, WITHHELD
from apps.audit.links import Keys
from apps.audit.readers import Readers, open_to
from apps.formats.files import Json
from apps.registry.models import Anchor, Entry, Seal

_PAGE = 2000
_SIGNED = ("number", "at", "readers", "body_hash", "previous", "hash", "signature")


def links_of(chain: UUID, reader: Readers, after: int = 0, page: int = _PAGE) -> Iterator[Json]:
    readable, entries = open_to(reader), Entry.objects.filter(chain=chain).order_by("number")
    while rows := entries.filter(number__gt=after).values_list("kind", "body__salt", "body__text", *_SIGNED)[:page]:
        for kind, salt, text, *signed in rows:
            link = {"is": "entry", **dict(zip(_SIGNED, signed, strict=True))}
            shown = {"salt": salt, "kind": kind, "text": text} if link["readers"] in readable else WITHHELD
            yield link | {"at": link["at"].isoformat(), "body": ERASED if text is None else shown}
            after = link["number"]


def link_at(chain: UUID, number: int) -> Json:
    link = next(links_of(chain, Readers.PUBLIC, number - 1, page=1), None)
    return link if link and link["number"] == number else None


def announced_keys() -> Keys:
    return keys_in(link_at(SITE, 1))


def anchored_heads() -> dict[UUID, Head]:
    return {row[0]: Head(*row) for row in Anchor.objects.filter(number__gt=0).values_list("chain", "number", "hash")}


def seal_record(seal: Seal | None) -> Json:
    """A seal whose entry is gone is given with the site's first, which it does not fit, so that the audit names it."""
    if seal is None or not seal.number:
        return None
    return {"entry": link_at(SITE, seal.number) or link_at(SITE, 1), "signature": seal.signature}
