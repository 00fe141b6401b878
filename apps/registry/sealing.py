"""Anchors every project's head in the site's chain, and seals that chain's head.

A new seal must never make tampering look right. So an anchor moves only forward along its own chain, and nothing is
sealed while the stored anchors are not those that the last seal covers.
"""

import logging
import secrets
from uuid import UUID

from django.db.models import F, OuterRef, QuerySet, Subquery
from nacl.exceptions import CryptoError

from apps.audit import links
from apps.audit.anchors import Head, Tree
from apps.audit.auditor import sealed_root
from apps.audit.entries import SITE
from apps.registry.chain import append, changing_site, head_of, key_box, signing_key
from apps.registry.models import Anchor, Entry, Seal
from apps.registry.reading import anchored_heads, announced_keys, seal_record

logger = logging.getLogger(__name__)


def own_keys() -> links.Keys:
    """With the signing key that this process holds, whatever the database says."""
    return links.Keys(bytes(signing_key().verify_key).hex(), announced_keys().sealing)


def _moved(anchors: QuerySet[Anchor]) -> list[Anchor]:
    """Those whose chains have grown, as they should now be."""
    chain = Entry.objects.filter(chain=OuterRef("chain")).order_by("-number")
    grown = anchors.annotate(last=Subquery(chain.values("number")[:1])).filter(last__gt=F("number"))
    rows = grown.annotate(
        last_hash=Subquery(chain.values("hash")[:1]),
        stored=Subquery(chain.filter(number=OuterRef("number")).values("hash")),
    ).values_list("id", "chain", "hash", "stored", "last", "last_hash")
    return [
        Anchor(id=row, chain=chain_id, number=last, hash=last_hash)
        for row, chain_id, anchored, stored, last, last_hash in rows
        if anchored == (stored or "")
    ]


def _site_has_grown() -> bool:
    return head_of(SITE)[0] > (Seal.objects.values_list("number", flat=True).first() or 0)


def _is_intact(seal: Seal, keys: links.Keys, heads: dict[UUID, Head]) -> bool:
    if not seal.number:
        return not heads and not Entry.objects.filter(chain=SITE, kind=links.ANCHORED).exists()
    return sealed_root(keys, seal_record(seal)) == Tree(keys.fingerprint, seal.salt, heads.values()).root


def _secret_of(seal: Seal) -> bytes:
    try:
        return key_box().decrypt(bytes.fromhex(seal.key))
    except (CryptoError, ValueError):
        return b""


def seal_site() -> None:
    """It takes no lock and writes nothing unless something has changed."""
    if _site_has_grown() or _moved(Anchor.objects.all()):
        _seal()


def is_anchored(chain: UUID) -> bool:
    """Whether the seal covers any of this chain. Until it does, an export of it would fail its audit."""
    sealed = Seal.objects.all() if chain == SITE else Anchor.objects.filter(chain=chain)
    return sealed.filter(number__gt=0).exists()


def seal_for(chain: UUID) -> None:
    """Before an export. It takes no lock and writes nothing if this chain is sealed to its end."""
    if (_site_has_grown() or not head_of(SITE)[0]) if chain == SITE else _moved(Anchor.objects.filter(chain=chain)):
        _seal()


def _seal() -> None:
    with changing_site():
        moved = _moved(Anchor.objects.all())
        # Another process may have sealed while this one waited.
        if not moved and not _site_has_grown():
            return
        seal, keys, heads = Seal.objects.first(), own_keys(), anchored_heads()
        if seal is None or not (secret := _secret_of(seal)) or not _is_intact(seal, keys, heads):
            logger.error("Nothing is being sealed: the last seal or its anchors were changed. Run “waggle audit”.")
            return
        Anchor.objects.bulk_update(moved, ["number", "hash"], batch_size=200)
        heads |= {each.chain: Head(each.chain, each.number, each.hash) for each in moved}
        seal.salt = secrets.token_hex(16)
        entry = append(SITE, links.ANCHORED, {"root": Tree(keys.fingerprint, seal.salt, heads.values()).root})
        seal.number, seal.signature = entry.number, links.seal(secret, entry.hash)
        seal.save()
