"""What a switch would do to the live app just now, in sentences for its owner. It changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.formats.app import App
from apps.formats.sentences import spoken, who_may
from apps.formats.text import legible
from apps.hives.models import Hive, Record, Release
from apps.hives.programs import Compiled, compiled
from apps.hives.storage import DatabaseStorage
from apps.projects.scope import in_projects
from apps.releases.history import live_hive, stored_by
from apps.releases.models import Switch
from apps.releases.records import Fate, Forward, Passage, passages
from apps.releases.runs import changed_dances, doomed

_MOST_FIELDS = 8


@dataclass
class Forecast:
    sentences: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """Why it cannot be done."""


def forecast(release: Release, undone: Switch | None = None) -> Forecast:
    """Publishing is foretold from types and counts. An undo is tried on every record, outside any transaction."""
    with in_projects(release.project_id):
        hive, found = live_hive(), Forecast()
        if hive is None or hive.release_id == release.id:
            return found
        old, new = (compiled(hive.project_id, each) for each in (hive.release_id, release.id))
        storing = stored_by(hive)
        ways = {each.collection: each for each in passages(storing, new.app, undone)}
        for name in storing:
            way, count = ways.get(name), Record.objects.filter(hive=hive.id, collection=name).count()
            if isinstance(way, Forward) and way.obstacle and count:
                found.obstacles.append(way.refusal())
            elif said := list(_collection(hive, name, count, way, old.app, new.app)):
                found.sentences.append(f"{spoken(name).capitalize()}: {' '.join(said)}")
        found.sentences = found.sentences or [_("Nothing is stored yet, so there is nothing to convert.")]
        found.sentences += [*_rules(old.app, new.app), *_runs(hive, old, new), _("Open pages reload by themselves.")]
        return Forecast(legible(found.sentences), found.obstacles)


def _counted(sentence: str, count: int, **parts: str) -> str:
    return sentence % {"n": f"{count:,}", **parts}


def _stay(n: int) -> str:
    return _counted(ngettext("%(n)s record stays as it is.", "%(n)s records stay as they are.", n), n)


def _collection(hive: Hive, name: str, n: int, way: Passage | None, old: App, new: App) -> Iterator[str]:
    if isinstance(way, Forward):
        yield from _forward(way, n, new)
    elif way:
        yield from _backward(way, hive)
    elif n and name in new.collections and name in old.collections:
        yield _stay(n)
    elif n and name in new.collections:
        yield _counted(ngettext("%(n)s kept record comes back.", "%(n)s kept records come back.", n), n)
    elif n and name in old.collections:
        sentence = ngettext(
            "%(n)s record is no longer shown. It is kept, and comes back with any version that uses it.",
            "%(n)s records are no longer shown. They are kept, and come back with any version that uses them.",
            n,
        )
        yield _counted(sentence, n)


def _forward(way: Forward, n: int, new: App) -> Iterator[str]:
    if n and way.bee:
        sentence = ngettext(
            "%(n)s record is converted (“%(how)s”), and its old form is kept.",
            "%(n)s records are converted (“%(how)s”), and their old forms are kept.",
            n,
        )
        yield _counted(sentence, n, how=new.contracts[way.bee]["description"][:300].rstrip("."))
        yield _("This is tried on a copy first. If even one record fails, nothing is published.")
    elif n:
        yield _stay(n)
    if n and any(trail and trail[0].became for trail in map(way.trail, way.kept)):
        yield _("What the undo took out of records is put back, wherever this version has a place for it.")
    if aside := len(way.set_aside()):
        sentence = ngettext(
            "%(n)s record that the undo set aside comes back, if it fits this version.",
            "%(n)s records that the undo set aside come back, if they fit this version.",
            aside,
        )
        yield _counted(sentence, aside)


def _backward(way: Passage, hive: Hive) -> Iterator[str]:
    rows = list(DatabaseStorage(hive).scan(way.collection, None, newest_first=False))
    outcomes = way.outcomes(rows)
    fates = Counter(outcome.fate for outcome in outcomes)
    if n := fates[Fate.STAYS]:
        yield _stay(n)
    if n := fates[Fate.RETURNED]:
        sentence = ngettext(
            "%(n)s converted record returns to its old form.", "%(n)s converted records return to their old form.", n
        )
        yield _counted(sentence, n)
    if n := fates[Fate.RETURNED_WITH_EDITS]:
        sentence = ngettext(
            "%(n)s converted record was edited since. It returns to its old form, with only the edits that fit there.",
            "%(n)s converted records were edited since. They return to their old form, with only the edits that fit "
            "there.",
            n,
        )
        yield _counted(sentence, n)
    if n := fates[Fate.TRIMMED]:
        trimmed = ((row, each) for row, each in zip(rows, outcomes, strict=True) if each.fate is Fate.TRIMMED)
        names = sorted({key for row, each in trimmed for key in row.data if row.data[key] != each.data.get(key, ())})
        sentence = ngettext(
            "%(n)s record stays, without what the earlier version has no place for (%(fields)s).",
            "%(n)s records stay, without what the earlier version has no place for (%(fields)s).",
            n,
        )
        yield _counted(sentence, n, fields=", ".join(f"“{spoken(name)}”" for name in names[:_MOST_FIELDS]))
    if n := fates[Fate.SET_ASIDE]:
        sentence = ngettext(
            "%(n)s record was added or edited since and does not fit the earlier version, so it is set aside.",
            "%(n)s records were added or edited since and do not fit the earlier version, so they are set aside.",
            n,
        )
        yield _counted(sentence, n)


def _rules(old: App, new: App) -> Iterator[str]:
    """Records that were stored under one promise are about to be shown under another."""
    for name, access in new.plan["data"].items():
        before = old.plan["data"].get(name, access)
        parts = {"name": spoken(name), "before": who_may(before["read"]), "after": who_may(access["read"])}
        if before["read"] != access["read"]:
            yield _("Who can see “%(name)s” changes. Now: %(before)s Afterwards: %(after)s") % parts
        if any(before.get(key) != access.get(key) for key in ("add", "change")):
            yield _("The rules for who can add to or change “%(name)s” are replaced too.") % parts


def _runs(hive: Hive, old: Compiled, new: Compiled) -> Iterator[str]:
    waiting = [run for run in DatabaseStorage(hive).runs() if "schedule" not in run.state]
    ending = doomed(waiting, changed_dances(old, new)) if waiting else []
    for dance, n in Counter(run.state["dance"] for run in ending).most_common():
        sentence = ngettext(
            "%(n)s action that is under way is stopped, because something that it uses changes: “%(what)s”.",
            "%(n)s actions that are under way are stopped, because something that they use changes: “%(what)s”.",
            n,
        )
        yield _counted(sentence, n, what=old.app.action(dance).rstrip("."))
    if n := len(waiting) - len(ending):
        sentence = ngettext(
            "%(n)s action that is under way carries on.", "%(n)s actions that are under way carry on.", n
        )
        yield _counted(sentence, n)
    if not waiting:
        yield _("No action is under way, so none is stopped.")
