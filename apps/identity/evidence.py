"""What the audit compares with the entries. It holds no device's name, and no text of a card or an answer."""

from uuid import UUID

from apps.formats.files import Json
from apps.identity import replays
from apps.identity.models import Key, Signature
from apps.signing.keys import to_text
from apps.signing.statements import text_hash


def keys(_chain: UUID) -> Json:
    return dict(Key.objects.filter(revoked=None).values_list("id", "user"))


def signatures(_chain: UUID) -> Json:
    latest = Signature.objects.select_related("key", "answer__card").order_by("-answer")[: replays.MOST_SIGNATURES]
    public, found = {}, {}
    for each in latest.iterator(50):
        public[each.key.id] = to_text(bytes(each.key.public))
        found[each.digest] = {
            "value": to_text(bytes(each.value)),
            "card": text_hash(each.answer.card.text),
            "text": text_hash(each.answer.text),
            "model": each.answer.model,
        }
    return {"keys": public, "signatures": found}
