from collections.abc import Sequence

from django.db.models import QuerySet

from apps.memory.models import Experience
from apps.memory.shelf import MEMORIES, OPEN, OPEN_KINDS, tag_of
from apps.projects.access import Person, part_in
from apps.projects.models import Membership, Project

LONGEST_QUERY = 200
_MOST_FOUND = 30


def experiences_for(reader: Person, project: Project, words: str = "") -> QuerySet[Experience] | Sequence[Experience]:
    """Of the project, which is in scope: the newest first, or those that best match the words."""
    is_owner = part_in(reader, project) == Membership.Role.OWNER
    rows = Experience.objects.filter(project=project).defer("case").order_by("-at", "-id")
    rows = rows if is_owner else rows.filter(kind__in=OPEN_KINDS).exclude(result=Experience.Result.FAILED)
    if not words.strip():
        return rows
    tags = [tag_of(project.id), *([] if is_owner else [OPEN])]
    ids = [int(hit.key) for hit in MEMORIES.search(words, projects=[project.id], tags=tags, limit=_MOST_FOUND)]
    return sorted(rows.filter(id__in=ids), key=lambda each: ids.index(each.pk))
