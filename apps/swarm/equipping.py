"""Chooses the Skills that a card carries."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from apps.cells.models import Cell, Role
from apps.cells.parts import files_at
from apps.formats.app import App
from apps.formats.files import Files, of_kinds
from apps.projects.models import Project
from apps.scores.ranking import delisted_skills
from apps.skills.documents import Skill
from apps.skills.fitting import Cut, Form
from apps.skills.library import SKILL_WRITER, UI_DESIGN
from apps.skills.matching import covering, match
from apps.skills.relations import needed_by
from apps.training.gaps import know_how

Kind = Cell.Kind

_OF_APPS = ("scout", "feature-scout", "architect", UI_DESIGN, SKILL_WRITER)
_OF_LIBRARIES = ("library-scout", "library-architect")


class Outfit(NamedTuple):
    craft: Skill
    others: tuple[Skill, ...] = ()
    guessed: tuple[Skill, ...] = ()
    """Those of the others that nobody asked for: the site's, matched by the goal's words alone."""
    on_trial: Skill | None = None

    def kept(self, forms: Mapping[str, Form]) -> list[Skill]:
        """Those of the others that the card has room for, with all that they require."""
        others = {skill.name: skill for skill in self.others}
        cut = {skill for skill in self.others if _heading(skill) in forms}
        return [skill for skill in self.others if cut.isdisjoint([skill, *needed_by(skill, others)])]

    def among(self, cuts: list[Cut], news: Collection[str]) -> list[Cut]:
        """Adds its own cuts to a card's. A guess goes first, and any other Skill only before a new example would."""
        last = next((at for at, (name, form) in enumerate(cuts) if name in news and form == Form.ABSENT), len(cuts))
        asked = [skill for skill in self.others if skill not in self.guessed and not skill.is_craft]
        first, late = ([(_heading(each), Form.ABSENT) for each in skills[::-1]] for skills in (self.guessed, asked))
        spared = self.on_trial and _heading(self.on_trial)
        return [cut for cut in (*first, *cuts[:last], *late, *cuts[last:]) if cut[0] != spared]


def _heading(skill: Skill) -> str:
    """Its name among a card's cuts."""
    return f"# Skill: {skill.name}"


def _craft_of(cell: Cell) -> str:
    """Splitting a goal, designing a library and writing a Skill are crafts of their own."""
    if cell.kind == Kind.SPLIT:
        return "library-scout" if cell.project.is_library else "feature-scout"
    if cell.kind == Kind.SKILL:
        return SKILL_WRITER
    return "library-architect" if cell.kind == Kind.DESIGN and cell.reads is not None else cell.role


def _matter(app: App, cells: list[Cell], goal: str) -> str:
    """A library's goal is too broad to say what one Bee is about."""
    if cells[0].reads is not None and cells[0].kind in (Kind.TESTS, Kind.BEE):
        return " ".join(app.contracts.get(cell.subject, {}).get("description", "") for cell in cells)
    return _purpose(app, goal)


def _purpose(app: App, goal: str) -> str:
    return " ".join([goal, app.plan.get("summary", ""), *app.plan.get("actions", {}).values()])


def _match(every: list[Skill], role: str, goal: str, needs: Collection[str]) -> list[Skill]:
    """A delisted Skill goes only where it is asked for."""
    matched, asked = match(every, role, goal, needs), [covering(every, need) for need in needs]
    if any(not skill.is_own and skill not in asked for skill in matched) and (gone := delisted_skills()):
        return match(
            [each for each in every if each.is_own or each in asked or each.name not in gone], role, goal, needs
        )
    return matched


def outfit_for(
    cells: list[Cell], files: Files, goal: str, skills: Mapping[str, Skill], on_trial: Skill | None = None
) -> Outfit:
    skills = {**skills, on_trial.name: on_trial} if on_trial else skills
    app = App.parse(of_kinds(files, "plan" if cells[0].reads is None else "contract"))
    craft, every = skills[_craft_of(cells[0])], [*skills.values()]
    if cells[0].kind in (Kind.SKILL, Kind.RULING):
        # A ruling goes by the contract alone.
        return Outfit(craft)
    needs = [*([on_trial.name] if on_trial and not on_trial.is_craft else []), *know_how(app.plan)]
    matched = _match(every, cells[0].role, _matter(app, cells, goal), needs)
    asked = [covering(every, need) for need in needs]
    design = [skills[UI_DESIGN]] if any(cell.kind == Kind.SCREEN for cell in cells) else []
    wanted = [skill for skill in matched if skill.is_own or skill in asked]
    wanted += [each for skill in wanted for each in needed_by(skill, skills)]
    guessed = tuple(skill for skill in matched if skill not in wanted)
    return Outfit(craft, (*design, *matched), guessed, on_trial)


def roles_carrying(project: Project, skills: Mapping[str, Skill]) -> dict[str, list[Role]]:
    """For each Skill, the roles whose cards it suits. A library's Testers and Builders also get those for their Bee."""
    app, every = App.parse(files_at(["plan.json"])), [*skills.values()]
    unused = _OF_APPS if project.is_library else _OF_LIBRARIES
    crafts = [skill for skill in every if skill.is_craft and skill.name not in unused]
    suited = {role: [*crafts, *_match(every, role, _purpose(app, project.goal), know_how(app.plan))] for role in Role}
    return {skill.name: [role for role in Role if role in skill.roles and skill in suited[role]] for skill in every}
