"""Search and memory propose, and the graph filters: nothing delisted, incompatible or cyclic goes on a card.

It is asked before the best are chosen, so what it refuses takes up no place. Skills have their rules in
apps/skills/relations.py, since an upload is held to them too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property

from django.db.models import QuerySet

from apps.catalogue.access import public_items
from apps.catalogue.models import Item, Version
from apps.cells.models import ROLES, Role
from apps.formats.app import QUEEN, App
from apps.formats.capabilities import PERMISSION_FOR
from apps.formats.files import Files, of_kinds
from apps.graph.lineage import descended_from, place_of
from apps.intake.reuse import clashing
from apps.memory.models import Experience
from apps.projects.models import Project

_NAME = re.compile(r"[A-Za-z](?:[\w-]{0,78}\w)?", re.ASCII)


def _is_release(memory: Experience) -> bool:
    return memory.result == Experience.Result.RELEASED


def _named_in(memory: Experience) -> set[str]:
    """A release recommends its Bees. A failure is about its cell's subject, and whatever its two lines name."""
    if _is_release(memory):
        return {*memory.bees}
    words = _NAME.findall(f"{memory.problem} {memory.cure}")
    return {memory.subject, *(word for word in words if word.endswith(("Bee", "Dance")))} - {""}


def _items_in(memories: Sequence[Experience]) -> QuerySet[Item]:
    names = {name for each in memories for name in _named_in(each)}
    return public_items().filter(project__in={each.project_id for each in memories}, name__in=names)


class Filter:
    """For one card of a kind of cell. `files` are its project's."""

    def __init__(self, project: Project, kind: str, files: Files) -> None:
        self.project, self.kind, self.files = project, kind, files

    @cached_property
    def _descendants(self) -> set[str]:
        return descended_from(self.project.id)

    @cached_property
    def _forbidden(self) -> list[str]:
        """The System Bees that the plan gives no permission for. A Scout is free to ask for any."""
        if ROLES[self.kind] == Role.SCOUT:
            return []
        permitted = App.parse(of_kinds(self.files, "plan")).plan.get("permissions", [])
        return [alias for alias, needed in (PERMISSION_FOR | {QUEEN: QUEEN}).items() if needed not in permitted]

    def _is_incompatible(self, version: Version, beside: Iterable[Version]) -> bool:
        """It brings a type whose name stands for other values here, or in a Bee that is offered with it."""
        types = of_kinds(version.files, "honey")
        return any(
            any(files.get(path, text) != text for path, text in types.items()) and clashing(types, files)
            for files in (self.files, *(each.files for each in beside))
        )

    def _is_cyclic(self, item: Item) -> bool:
        """The project would depend on a copy of its own work, and the copier would be credited with the reuse."""
        return place_of(item.project_id, item.name) in self._descendants

    def admits(self, version: Version, beside: Iterable[Version] = ()) -> bool:
        """Whether a listed Bee may be put before this project, with those that are on the card already."""
        return not self._is_cyclic(version.item) and not self._is_incompatible(version, beside)

    def _barred(self, memories: Sequence[Experience]) -> Iterator[Item]:
        yield from _items_in(memories).filter(is_listed=False)
        if releases := [*filter(_is_release, memories)]:
            bees = _items_in(releases).filter(kind=Item.Kind.BEE).values("current")
            versions = Version.objects.filter(id__in=bees).select_related("item")
            yield from (each.item for each in versions if not self.admits(each))

    def memories(self, proposed: Sequence[Experience]) -> list[Experience]:
        """A release is told without the Bees that are barred, unless that leaves none. A failure goes whole."""
        others = [each for each in proposed if each.project_id != self.project.id]
        barred = {(item.project_id, item.name) for item in self._barred(others)} if others else set()
        kept = []
        for each in proposed:
            names = {name for name in _named_in(each) if (each.project_id, name) in barred}
            if not names and not any(f'alias = "{alias}"' in each.cure for alias in self._forbidden):
                kept.append(each)
            elif _is_release(each) and (left := [name for name in each.bees if name not in names]):
                kept.append(trimmed := copy(each))
                trimmed.bees = left
        return kept
