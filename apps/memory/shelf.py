"""How experiences are filed for search."""

from uuid import UUID

from apps.cells.models import ROLES, Role
from apps.finding.shelves import Item, Shelf
from apps.memory.models import Experience

MEMORIES = Shelf("memories")
OPEN_KINDS = ["", *(kind for kind, role in ROLES.items() if role in (Role.SCOUT, Role.ARCHITECT))]
"""Anyone may be the next Tester or Builder, so only a project's owner reads the experiences of other kinds."""
OPEN = "open"


def tag_of(project: UUID) -> str:
    return project.hex


def _item(each: Experience) -> Item:
    tags = [*each.heard_by, tag_of(each.project_id), *([OPEN] if each.heard_by and each.kind in OPEN_KINDS else [])]
    return Item(str(each.pk), each.words, tags=tags, project=each.project_id, is_shared=bool(each.heard_by))


def shelve(*experiences: Experience) -> None:
    """They have been saved."""
    MEMORIES.put(*map(_item, experiences))


def discard(*ids: int) -> int:
    """Of the project in scope. Says how many there were."""
    if found := list(Experience.objects.filter(id__in=ids).values_list("id", flat=True) if ids else ()):
        Experience.objects.filter(id__in=found).delete()
        MEMORIES.remove(*map(str, found))
    return len(found)
