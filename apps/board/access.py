from django.db.models import Q, QuerySet

from apps.board.models import Note
from apps.board.notes import HEARD_BY_ALL
from apps.projects.access import Person, part_in
from apps.projects.models import Membership, Project


def notes_for(reader: Person, project: Project) -> QuerySet[Note]:
    """The newest first. Anyone may be the next Tester or Builder, so only the owner reads those of others."""
    notes = Note.objects.select_related("cell", "by").order_by("-id")
    if part_in(reader, project) == Membership.Role.OWNER:
        return notes
    return notes.filter(Q(basis="", role__in=HEARD_BY_ALL) | Q(by__in=[reader.pk] if reader.pk else []))
