"""Works every score out afresh, lists the best, and notes which parts are due a better version."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from apps.beehub.models import Artifact
from apps.catalogue.access import public_items
from apps.catalogue.contents import main_path
from apps.catalogue.listing import set_listed
from apps.catalogue.models import Item
from apps.cells.models import Part
from apps.projects.changes import Gone, changing, touch
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.scores.arithmetic import LOW, SLOW, Runner, Voice, scored, staying
from apps.scores.models import Day, Evolution, SkillScore
from apps.scores.witnesses import Sighting, Witnesses
from apps.skills.library import site_skills

Reason = Evolution.Reason
Troubles = dict[tuple[UUID, int], str]
"""By project and artifact."""

NEW_FOR = timedelta(days=14)

_BATCH = 500
_OF_AN_ITEM = ("id", "kind", "name", "project", "score", "scoring", "is_listed")


def _is_new(since: datetime) -> bool:
    return since > timezone.now() - NEW_FOR


def _voices(item: Any, sightings: Iterable[Sighting], public: Witnesses) -> list[Voice]:
    makers = {*public.teams[item.project], item.current__artifact__contributor}
    at_home = public.of_running(item.project, main_path(item.kind, item.name))
    voices = [Voice(0, at_home, is_maker=True)] if at_home else []
    for each in sightings:
        kept = public.of_running(each.project, each.path) | {"goal": 1, "reused": 1}
        owner = public.owners[each.project]
        voices.append(Voice(owner, kept if each.is_running else {"goal": 0}, owner in makers))
    return voices


def _trouble(score: int, sightings: Iterable[Sighting], public: Witnesses) -> str:
    """What other projects have found wrong with the current version."""
    current = [each for each in sightings if each.is_current]
    days = [day for each in current if each.is_running for day in public.days.get((each.project, each.path), ())]
    if any(day.has_failed for day in days):
        return Reason.FAILING
    if any(day.cost > SLOW for day in days):
        return Reason.SLOW
    return Reason.LOW if current and score < LOW else ""


def _rank_items(public: Witnesses) -> Troubles:
    sightings, runners, troubles = defaultdict(list), defaultdict(list), {}
    for sighting in public.sightings():
        sightings[sighting.item].append(sighting)
    # A new version does not make an item new, or republishing would keep it listed for ever.
    every = public_items().exclude(kind=Item.Kind.HONEY).annotate(since=Min("versions__created"))
    items = list(
        every.values_list(*_OF_AN_ITEM, "since", "current__artifact", "current__artifact__contributor", named=True)
    )
    changed = []
    for item in items:
        score, scoring = scored(_voices(item, seen := sightings.get(item.id, []), public))
        if (score, scoring) != (item.score, item.scoring):
            changed.append(Item(id=item.id, score=score, scoring=scoring))
        runners[item.kind].append(Runner(item.id, public.owners.get(item.project), score, _is_new(item.since)))
        if reason := _trouble(score, seen, public):
            troubles[item.project, item.current__artifact] = reason
    Item.objects.bulk_update(changed, ["score", "scoring"], _BATCH)
    stay = {key for each in runners.values() for key in staying(each, settings.MOST_LISTED)}
    for is_listed in (True, False):
        moving = [Item(id=item.id) for item in items if (item.id in stay) == is_listed != item.is_listed]
        for start in range(0, len(moving), _BATCH):
            set_listed(moving[start : start + _BATCH], is_listed)
    return troubles


def _rank_skills(public: Witnesses) -> None:
    """A craft is always listed, since its cards cannot do without it."""
    skills, voices = site_skills(), defaultdict(list)
    for (project, named), parts in public.of_skills().items():
        voices[named].append(Voice(public.owners[project], parts))
    SkillScore.objects.exclude(name__in=skills).delete()
    rows = {row.name: row for row in SkillScore.objects.all()}
    for name, skill in skills.items():
        score, scoring = scored(voices[name, skill.version])
        if name not in rows or (rows[name].score, rows[name].scoring) != (score, scoring):
            rows[name], _is_added = SkillScore.objects.update_or_create({"score": score, "scoring": scoring}, name=name)
    subjects = [rows[name] for name, skill in skills.items() if not skill.is_craft]
    stay = staying([Runner(row.id, None, row.score, _is_new(row.created)) for row in subjects], settings.MOST_LISTED)
    for row in (row for row in subjects if row.is_listed != (row.id in stay)):
        SkillScore.objects.filter(id=row.id).update(is_listed=row.id in stay)


def _slow_at_home() -> Troubles:
    """Private projects too, since it goes no further than themselves. A fault at home is offered as a repair."""
    own = Part.objects.filter(artifact__origin__in=[Artifact.Origin.CARD, Artifact.Origin.COPIED])
    days = Day.objects.filter(cost__gt=SLOW, has_failed=False, artifact__in=own.values("artifact"))
    return dict.fromkeys(days.values_list("project", "artifact"), Reason.SLOW)


def _want(troubles: Troubles) -> None:
    """A reason that has gone, as when its witness turned private, takes its wish with it."""
    rows = Evolution.objects.values_list("id", "project", "artifact", "state", "reason")
    for row, project, artifact, state, reason in rows:
        if state == Evolution.State.WANTED and troubles.get((project, artifact)) != reason:
            with suppress(Gone), changing(Project(id=project)):
                Evolution.objects.filter(id=row, state=state).delete()
                touch(project)
        else:
            troubles.pop((project, artifact), None)
    for (project, artifact), reason in troubles.items():
        with suppress(Gone), changing(Project(id=project)):
            Evolution.objects.get_or_create({"reason": reason}, project_id=project, artifact_id=artifact)
            touch(project)


def rank_all() -> None:
    with across_projects():
        public = Witnesses()
        _rank_skills(public)
        _want(_slow_at_home() | _rank_items(public))


def delisted_skills() -> set[str]:
    return set(SkillScore.objects.filter(is_listed=False).values_list("name", flat=True))
