"""The memories of a project's councils. Call these with the project in scope."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.deliberation.memories import Note
from apps.memory.models import Recollection
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project

MOST_KEPT = 200
"""In one namespace. Beyond them the oldest go, unless a person wrote them."""


def kept_in(project: Project, namespaces: Collection[str]) -> QuerySet[Recollection]:
    return Recollection.objects.filter(project=project, namespace__in=namespaces)


def as_notes(rows: QuerySet[Recollection]) -> list[Note]:
    return [Note(*each) for each in rows.values_list(*Note._fields)]


def keep(project: Project, note: Note, *, readers: str, **source: Any) -> None:
    Recollection.objects.get_or_create(project=project, readers=readers, **note._asdict(), defaults=source)
    newest = kept_in(project, [note.namespace]).filter(by=None).order_by("-id").values_list("id", flat=True)
    Recollection.objects.filter(id__in=list(newest[MOST_KEPT:])).delete()


def forget_recollection(*, project: Project, by: User, note: int) -> None:
    with changing(project):
        require_owner(by, project)
        if not Recollection.objects.filter(project=project, id=note).delete()[0]:
            raise Refused(_("That has been forgotten already."))
        record(project, "memory.forgotten", actor=by)
