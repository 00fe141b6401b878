"""What the audit compares with the entries. It holds no device's name, and no text of a card or an answer."""

from uuid import UUID

from apps.formats.files import Json
from apps.identity.models import Key, Signature
from apps.signing.keys import to_text
from apps.signing.statements import text_hash


def keys(_chain: UUID) -> Json:
    return dict(Key.objects.filter(revoked=None).values_list("id", "user"))


def signatures(_chain: UUID) -> Json:
    signed = Signature.objects.select_related("answer__card").order_by("answer")
    used = Key.objects.filter(id__in=Signature.objects.values("key")).values_list("id", "public", "revoked")
    return {
        "keys": ([key, to_text(bytes(public)), at and at.isoformat()] for key, public, at in used.iterator()),
        "signatures": map(_row_of, signed.iterator(50)),
    }


def _row_of(signature: Signature) -> Json:
    return {
        "digest": signature.digest,
        "value": to_text(bytes(signature.value)),
        "card": text_hash(signature.answer.card.text),
        "text": text_hash(signature.answer.text),
        "model": signature.answer.model,
    }
