"""Takes in an answer with its author's signature. Both are kept, with their entries in the registry, or neither is."""

import hashlib

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.models import Answer, Card
from apps.identity.devices import active_keys, note_use
from apps.identity.models import Signature
from apps.projects.changes import record
from apps.signing import statements
from apps.signing.statements import Signed, text_hash
from apps.swarm.answers import submit_answer


class BadSignature(Exception):
    """Nothing was kept. The text says why, for a person."""


def _no_such_key() -> BadSignature:
    return BadSignature(_("That key is not one of your devices, or is revoked. Sign with another."))


def submit_signed(*, card: Card, by: User, text: str, model: str, signature: str, site: str) -> Answer:
    """As `submit_answer`. With an empty signature, the answer is unsigned."""
    if not signature:
        return submit_answer(card=card, by=by, text=text, model=model)
    try:
        signed = Signed.parse(signature)
    except ValueError:
        raise BadSignature(_("Give the key’s id, a dot, and the signature in base64url.")) from None
    keys = active_keys(by).filter(id=signed.key)
    if (key := keys.first()) is None:
        raise _no_such_key()
    facts = {"card": text_hash(card.text), "text": text_hash(text), "model": model}
    if not key.public_key.has_signed(statements.answer(site, project=str(card.project_id), **facts), signed.signature):
        message = _("The signature does not fit this answer. Sign exactly what is sent, for the site %(site)s.")
        raise BadSignature(message % {"site": site})
    digest = hashlib.sha256(signed.signature).hexdigest()

    def keep_signature(answer: Answer) -> None:
        if not keys.select_for_update(no_key=True).values_list("id"):
            raise _no_such_key()
        if Signature.objects.filter(digest=digest).exists():
            raise BadSignature(_("That signature has been handed in already. Sign the answer again."))
        Signature.objects.create(project=card.project, answer=answer, key=key, digest=digest, value=signed.signature)
        record(card.project, "answer.signed", actor=by, key=key.id, site=site, signature=digest, **facts)
        note_use(key)

    return submit_answer(card=card, by=by, text=text, model=model, along=keep_signature)
