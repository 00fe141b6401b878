"""Forgets the earlier forms of records that have been removed, which no undo would bring back."""

from contextlib import suppress
from itertools import islice

from apps.hives.models import Hive, Record
from apps.hives.storage import snapshot
from apps.projects.changes import Gone, changing
from apps.projects.scope import across_projects, in_projects
from apps.releases.kept import Kept, let_go
from apps.releases.models import KeptPage

_MOST_A_TURN = 20_000


def forget_removed() -> None:
    with across_projects():
        keeping = Hive.objects.filter(kind=Hive.Kind.LIVE, project__in=KeptPage.objects.values("project"))
        hives = list(keeping.select_related("project"))
    for hive in hives:
        # A place in the order added is never given again, so what no undo could bring back stays removed.
        with in_projects(hive.project_id), snapshot():
            removed = _of_removed_records(hive)
        if removed:
            with suppress(Gone), changing(hive.project):
                Hive.objects.select_for_update(no_key=True).get(id=hive.id)
                let_go(removed)


def _of_removed_records(hive: Hive) -> list[Kept]:
    absent: list[Kept] = []
    set_aside = set()
    for page in KeptPage.objects.iterator(10):
        set_aside |= {added for added, _was, became in page.entries if became is None}
        places = {entry[0] for entry in page.entries}
        stored = Record.objects.filter(hive=hive, collection=page.collection, added__in=places)
        absent += (Kept(added, None, None, page.id) for added in places - set(stored.values_list("added", flat=True)))
    return list(islice((each for each in absent if each.added not in set_aside), _MOST_A_TURN))
