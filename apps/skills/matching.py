"""Chooses the Skills of a subject that suit a role and a goal. It reads no database.

A card has little room, and a Skill for another subject misleads. So sharing one ordinary word is not enough.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from apps.finding.shelves import rank
from apps.finding.terms import terms
from apps.skills.documents import Skill
from apps.skills.relations import compatible, needed_by

MOST_MATCHED = 2

_LEAST_SHARED = 2
_NEAR, _SAME = 0.45, 0.7
"""Cosines, where the site searches by meaning."""
# Nearly every goal and every description has some of these.
_EMPTY = frozenset(
    terms(
        "add app application ask build create get give help keep list make mention need new one other own page people "
        "person see show skill task use user way who work write 一个 可以 应用 使用 用户 需要 大家 每个"
    )
)


def _terms(text: str) -> set[str]:
    return {*terms(text, is_query=True)} - _EMPTY


def _about(skill: Skill) -> str:
    return " ".join([skill.name, *skill.keywords, skill.description])


def _speaks_of(skill: Skill, goal: str) -> bool:
    """The goal has one of its keywords whole. For one with none, its name or two words of its description will do."""
    said = {*terms(goal)}
    if any((needed := _terms(phrase)) and needed <= said for phrase in skill.keywords or [skill.name]):
        return True
    return not skill.keywords and len(_terms(_about(skill)) & said) >= _LEAST_SHARED


@lru_cache(maxsize=512)
def _bearing_on(goal: str, skills: tuple[Skill, ...]) -> list[Skill]:
    by_name = {skill.name: skill for skill in skills}
    hits = rank(goal, {name: _about(skill) for name, skill in by_name.items()})
    return [by_name[hit.key] for hit in hits if (hit.meaning or 0) >= _NEAR or _speaks_of(by_name[hit.key], goal)]


@lru_cache(maxsize=512)
def _covering(need: str, skills: tuple[Skill, ...]) -> Skill | None:
    by_name, needed = {skill.name: skill for skill in skills}, _terms(need)
    hits = [] if need in by_name else rank(need, {name: _about(skill) for name, skill in by_name.items()})
    for hit in hits:
        if (hit.meaning or 0) >= _SAME or (needed and needed <= {*terms(_about(by_name[hit.key]))}):
            return by_name[hit.key]
    return by_name.get(need)


def _subjects(skills: Iterable[Skill]) -> tuple[Skill, ...]:
    return tuple(skill for skill in skills if not skill.is_craft)


def covering(skills: Iterable[Skill], need: str) -> Skill | None:
    """The Skill for some know-how that a plan names: the one of that name, or one that speaks of all of it."""
    return _covering(need, _subjects(skills))


def match(skills: Collection[Skill], role: str, goal: str, needs: Iterable[str] = ()) -> list[Skill]:
    """Those for the `needs`, and then the best for the goal, a project's own first. With no role, for any.

    Each comes after those that it requires.
    """
    by_name = {skill.name: skill for skill in skills}

    def for_role(some: Iterable[Skill]) -> list[Skill]:
        return [skill for skill in dict.fromkeys(some) if not role or role in skill.roles]

    named = [skill for need in needs if (skill := covering(skills, need))]
    found = sorted(_bearing_on(goal, _subjects(skills)), key=lambda skill: not skill.is_own)
    suited = compatible(for_role([*named, *found]), by_name)
    best = suited[: max(MOST_MATCHED, len({*named} & {*suited}))]
    return for_role(each for skill in best for each in (*needed_by(skill, by_name), skill))


def unmet(skills: Collection[Skill], needs: Mapping[str, str]) -> dict[str, str]:
    """A craft's name cannot be given to another Skill, so none can be written for it."""
    taken = {skill.name for skill in skills}
    return {need: said for need, said in needs.items() if need not in taken and not covering(skills, need)}
