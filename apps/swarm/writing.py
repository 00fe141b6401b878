"""Writes a card's text for some cells."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from apps.board.notes import board_for
from apps.catalogue.offers import named_for, offers_told
from apps.cells.models import Cell, Role
from apps.cells.parts import paths_read_by
from apps.formats.app import QUEEN, App
from apps.formats.capabilities import CAPABILITIES
from apps.formats.files import Files, of_kinds
from apps.graph.filtering import Filter
from apps.intake.paths import NEED, with_draft, writes
from apps.memory.telling import memories_for, preferences_told
from apps.projects.models import Project
from apps.repositories import cards as repositories
from apps.repositories.steps import is_step
from apps.review.plans import requests_in_hand
from apps.skills.access import skills_here
from apps.skills.cards import compacted, lay_out, listing, quoted
from apps.skills.fitting import Fitting, Form, fit
from apps.skills.library import shipped
from apps.skills.outlines import outline
from apps.skills.provenance import naming
from apps.swarm.briefs import brief_for, history_of
from apps.swarm.economies import MEMORIES, always_outlined, cuts_for
from apps.swarm.equipping import Outfit, outfit_for
from apps.training.trials import case_of, is_trial, stand_in
from apps.wording import in_english

Kind = Cell.Kind

_PARTS_OF_A_CAPABILITY: dict[str, tuple[str, ...]] = {
    Kind.DESIGN: ("Dances",),
    Kind.SCREEN: ("screen",),
    Kind.REPAIR: ("Dances", "screen"),
}
_HEAR_THE_OWNER = (Kind.PLAN, Kind.SPLIT, Kind.SKILL, Kind.DESIGN, Kind.SCREEN, Kind.REPAIR, Kind.REVIEW)


class Written(NamedTuple):
    text: str
    skills: str
    """Each that is on it, with its version."""
    is_roomy: bool
    """It fits a chat without leaving out an example that is new, or a Skill of the project's own."""


def _owners_words(project: Project) -> list[str]:
    """Every request of the change in hand is whole. Earlier ones are in the plan by now, so a reminder will do."""
    if project.is_library:
        return [quoted("The owner asked for a library:", project.goal)]
    plan = Cell.objects.get(kind=Kind.PLAN)
    start = requests_in_hand(plan)
    earlier = [quoted("Later the owner said:", words[:300]) for words in plan.notes[:start][-3:]]
    now = "\n\n".join(quoted("Now the owner says:", words) for words in plan.notes[start:])
    return [quoted("The owner asked for:", project.goal), *earlier, *filter(None, [now])]


def _called_for(app: App, cells: list[Cell]) -> Iterator[str]:
    """The parts of the format that most apps do without."""
    needs = {*app.plan.get("uses", []), *app.plan.get("permissions", [])}
    if any(cell.kind in (Kind.DESIGN, Kind.REPAIR) for cell in cells):
        yield from ("Long workflows", "Suspended Bees") if needs & {"workflows", QUEEN} else ()
        yield from ("The QueenBee",) if QUEEN in needs else ()
    if any("receives" in app.contracts.get(cell.subject, {}) for cell in cells):
        yield "Suspended Bees"
    if "languages" in needs and any(cell.role == Role.BUILDER for cell in cells):
        yield "Languages"
    for cell in cells:
        if cell.kind in (Kind.PLAN, Kind.SPLIT) and not app.is_library:
            # A Scout chooses the permissions, so it must know of them all.
            yield from (f"{each.title}: planning" for each in CAPABILITIES.values())
        parts = _PARTS_OF_A_CAPABILITY.get(cell.kind, ())
        yield from (f"{each.title}: {part}" for each in app.capabilities for part in parts)


class _Material:
    """A card is written again for each cut, so each form of a file is worked out only once."""

    def __init__(self, app: App, given: Files, own: Files) -> None:
        self._listed = {"Files to work from:": given, "These files of yours exist already:": own}
        self._paths, self._outline, self._compact = [*{**given, **own}], cache(partial(outline, app)), cache(compacted)

    def parts(self, forms: dict[str, Form]) -> Iterator[str]:
        cut: dict[Form | None, list[str]] = defaultdict(list)
        for path in self._paths:
            cut[forms.get(path)].append(path)
        outlines = {path: text for path in cut[Form.OUTLINE] if (text := self._outline(path))}
        absent = cut[Form.ABSENT]
        elsewhere = {*outlines, *absent}
        for title, files in self._listed.items():
            yield listing(title, {path: text for path, text in files.items() if path not in elsewhere}, self._compact)
        title = "These files exist too. To save room they are outlined, which is not how they are written:"
        yield listing(title, outlines, self._compact)
        if absent:
            yield f"These exist too, and are left out to save room: {', '.join(absent)}."
        if absent or any(path.startswith(("dances/", "bees/")) for path in outlines):
            yield f'If you cannot do without one of them whole, write only `{NEED}`: `{{"files": ["<path>"]}}`.'


def _new_examples(files: Files, released: Files) -> list[str]:
    return [path for path, text in of_kinds(files, "example").items() if text != released.get(path)]


@in_english()
def write_card(
    cells: list[Cell],
    files: Files,
    owners_words: Sequence[str] = (),
    released: Files | None = None,
    asides: Mapping[str, str] | None = None,
    *,
    outfit: Outfit | None = None,
) -> Fitting:
    """`asides` are texts that the card can do without. They are cut first and in order, unless `cuts_for` says when."""
    asides = {name: text for name, text in (asides or {}).items() if text}
    app, outfit = App.parse(files), outfit or outfit_for(cells, files, "", shipped())
    skill = outfit.craft
    briefs = [brief_for(cell, app, files) for cell in cells]
    drafted = with_draft(files, {path: text for cell in cells for path, text in cell.draft.items()})
    owned = [{path: text for path, text in drafted.items() if writes(cell, path)} for cell in cells]
    own = {path: text for each in owned for path, text in each.items()}
    given = {path: text for each in briefs for path, text in each.given.items() if path not in own}
    tasks = [
        part
        for cell, brief, its in zip(cells, briefs, owned, strict=True)
        for part in (brief.task, *history_of(cell, its))
    ]
    drafted = {path: text for path, text in given.items() if path not in files} | drafted
    sections = [*skill.sections, *(section for brief in briefs for section in brief.sections), *_called_for(app, cells)]
    # A draft that cannot be parsed leaves the accepted file to stand for it.
    as_drafted = app if drafted == files else App.parse(drafted)
    as_drafted.parts = {kind: app.all(kind) | as_drafted.all(kind) for kind in {*app.parts, *as_drafted.parts}}
    listed = _Material(as_drafted, given, own)

    def write(forms: dict[str, Form]) -> str:
        kept = [title for title in sections if f"## {title}" not in forms]
        spared = [text for name, text in asides.items() if name not in forms]
        material = [*owners_words, *listed.parts(forms), *spared]
        return lay_out(skill, kept, material, dict.fromkeys(tasks), outfit.kept(forms))

    # A draft that is wrong has to be seen as it is, and so do the form of a Bee and all that it is tested by.
    whole = {
        path
        for cell in cells
        for path in (*cell.wanted, *(path for path in cell.draft if path in " ".join(cell.feedback)))
    }
    for cell, brief in zip(cells, briefs, strict=True):
        whole |= {*brief.given, "## Bees"} if cell.kind == Kind.BEE else set()
    request = owners_words[-1] if owners_words else ""
    always = [cut for cell in cells for cut in always_outlined(cell, drafted)]
    cuts = [cut for cell in cells for cut in cuts_for(cell, as_drafted, drafted, released or {}, request)]
    cuts = [*((name, Form.ABSENT) for name in asides if (name, Form.ABSENT) not in cuts), *cuts]
    cuts = outfit.among(cuts, _new_examples(files, released or {}))
    return fit(write, *([cut for cut in each if cut[0] not in whole] for each in (always, cuts)))


def _asides(project: Project, cells: list[Cell], files: Files, outfit: Outfit) -> dict[str, str]:
    graph = Filter(project, cells[0].kind, files)
    return {
        MEMORIES: memories_for(project, cells, files, [*map(str, [outfit.craft, *outfit.others])], graph.memories),
        "The board": board_for(cells),
        "BeeHub": offers_told(project, files, graph.admits) if cells[0].kind == Kind.DESIGN else "",
    }


def written(project: Project, cells: list[Cell], files: Files, released: Files) -> Written:
    if is_step(cells[0]):
        return Written(repositories.write_card(cells[0]), naming([repositories.craft_of(cells[0].role)]), is_roomy=True)
    case = case_of(cells[0]) if is_trial(cells[0]) else None
    if case:
        cells, files, released = [stand_in(cells[0])], case.files, {}
    words = [preferences_told(), *_owners_words(project)] if any(cell.kind in _HEAR_THE_OWNER for cell in cells) else []
    if project.is_library:
        read = {path for cell in cells for path in paths_read_by(cell)}
        files = {path: text for path, text in files.items() if path in read}
    elif cells[0].kind == Kind.SPLIT:
        files = {}
    outfit = outfit_for(cells, files, project.goal, skills_here(), case.version.skill if case else None)
    # What the first answer taught would flatter a trial.
    asides = {} if case else _asides(project, cells, files, outfit)
    if asides.get("BeeHub") and named_for(project):
        # What the owner has asked for is never cut.
        words.insert(0, asides.pop("BeeHub"))
    card = write_card(cells, files, words, released, asides, outfit=outfit)
    kept, new = outfit.kept(card.forms), _new_examples(files, released)
    has_skills = all(skill in kept for skill in outfit.others if skill.is_own and not skill.is_craft)
    is_roomy = card.fits and has_skills and all(card.forms.get(path) != Form.ABSENT for path in new)
    return Written(card.text, naming([outfit.craft, *kept]), is_roomy)
