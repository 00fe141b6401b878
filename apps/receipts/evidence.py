"""What the audit compares with the entries."""

from dataclasses import asdict
from uuid import UUID

from apps.formats.files import Json
from apps.receipts.models import Receipt
from apps.signing.keys import to_text


def receipts(_chain: UUID) -> Json:
    keys, rows = {}, []
    for each in Receipt.objects.select_related("key").order_by("work").iterator(100):
        keys[each.key.id] = to_text(bytes(each.key.public))
        rows.append(asdict(each.said) | {"key": each.key.id, "signature": to_text(bytes(each.signature))})
    return {"keys": keys, "receipts": rows}
