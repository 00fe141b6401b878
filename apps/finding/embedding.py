"""Gives vectors to the entries that have none, outside any transaction."""

from django.db import transaction

from apps.finding import meaning
from apps.finding.models import Entry
from apps.finding.revisions import revise


def embed_some(most: int = 200) -> int:
    """Says how many it found to do."""
    if not meaning.is_on():
        return 0
    meaning.download()
    waiting = Entry.objects.filter(vector=None).order_by("id").values_list("id", "stamp", "title", "text")[:most]
    made = [(pk, stamp, meaning.vector_of(f"{title}\n{text}")) for pk, stamp, title, text in waiting]
    with transaction.atomic():
        for pk, stamp, vector in made:
            # One that is being written is left for the next turn: waiting for it could deadlock.
            unchanged = Entry.objects.filter(id=pk, stamp=stamp).select_for_update(skip_locked=True)
            revise(Entry.objects.filter(id__in=unchanged.values("id")), vector=vector)
    return len(made)
