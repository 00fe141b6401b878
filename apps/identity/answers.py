"""Takes in an answer with its author's signature. Both are kept, with their entries in the registry, or neither is."""

import hashlib

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.models import Answer, Card
from apps.identity.models import Signature
from apps.identity.signatures import BadSignature, key_that_signed
from apps.projects.changes import record
from apps.projects.scope import prepared
from apps.signing import statements
from apps.signing.statements import text_hash
from apps.swarm.answers import submit_answer

__all__ = ["BadSignature", "submit_signed"]


@prepared
def _handed_in(digest: str) -> QuerySet[Signature, str]:
    return Signature.objects.filter(digest=digest).values_list("digest", flat=True)


def submit_signed(*, card: Card, by: User, text: str, model: str, signature: str, site: str) -> Answer:
    """As `submit_answer`. With an empty signature, the answer is unsigned."""
    if not signature:
        return submit_answer(card=card, by=by, text=text, model=model)
    facts = {"card": text_hash(card.text), "text": text_hash(text), "model": model}

    def keep_signature(answer: Answer) -> None:
        key, value = key_that_signed(by, statements.answer(site, project=str(card.project_id), **facts), signature)
        digest = hashlib.sha256(value).hexdigest()
        if _handed_in(digest):
            raise BadSignature(_("That signature has been handed in already. Sign the answer again."))
        Signature.objects.create(project=card.project, answer=answer, key=key, digest=digest, value=value)
        record(card.project, "answer.signed", actor=by, key=key.id, site=site, signature=digest, **facts)

    return submit_answer(card=card, by=by, text=text, model=model, along=keep_signature)
