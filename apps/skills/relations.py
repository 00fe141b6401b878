"""Which Skills of a subject need each other, and which cannot share a card. It reads no database."""

from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from apps.formats.flow import find_cycle, reach
from apps.skills.documents import Skill

Skills = Mapping[str, Skill]
"""By name, all that may go on a project's cards."""


def _needs(skill: Skill, skills: Skills) -> dict[str, tuple[str, ...]]:
    """Of the Skill, and of all that it leads to. A craft goes by the kind of cell, so it needs nothing."""
    edges = {name: each.requires for name, each in {**skills, skill.name: skill}.items() if not each.is_craft}
    return {name: edges.get(name, ()) for name in sorted(reach(edges, [skill.name]))}


def needed_by(skill: Skill, skills: Skills) -> list[Skill]:
    found = (skills[name] for name in _needs(skill, skills) if name != skill.name and name in skills)
    return [each for each in found if not each.is_craft]


def _conflict(ours: list[Skill], theirs: list[Skill]) -> list[str]:
    pairs = ((one, other) for one in ours for other in theirs if one.name != other.name)
    return next(([a.name, b.name] for a, b in pairs if a.name in b.conflicts or b.name in a.conflicts), [])


def fault_of(skill: Skill, skills: Skills) -> str:
    """Why no card can carry it, or nothing."""
    needs = _needs(skill, skills)
    if missing := [name for name in needs if name != skill.name and name not in skills]:
        said = _("It needs the Skill “%(name)s”, which is not in use. Add that one, or change “requires-skills”.")
        return said % {"name": missing[0][:64]}
    if loop := find_cycle(needs):
        said = _("These Skills need each other in a circle: %(names)s. Change “requires-skills” in one of them.")
        return said % {"names": " → ".join(loop)}
    group = [skill, *needed_by(skill, skills)]
    if pair := _conflict(group, group):
        said = _("It would put “%(one)s” and “%(other)s” on one card, and they conflict. Change “requires-skills”.")
        return said % {"one": pair[0], "other": pair[1]}
    return ""


def compatible(proposed: Iterable[Skill], skills: Skills) -> list[Skill]:
    """Those that can share a card, with all that they need. Of two that conflict, the earlier stays."""
    kept: list[Skill] = []
    carried: list[Skill] = []
    for skill in proposed:
        group = [skill, *needed_by(skill, skills)]
        if not fault_of(skill, skills) and not _conflict(group, carried):
            kept.append(skill)
            carried += group
    return kept
