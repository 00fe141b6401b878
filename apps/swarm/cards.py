"""Hands out the next card: every ready cell of one role that fits."""

from collections.abc import Collection, Iterator, Sequence

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.cells.leases import hold, let_go
from apps.cells.models import Card, Cell, Role
from apps.cells.parts import NEED, with_draft, working_files, writes
from apps.formats.app import QUEEN, App
from apps.formats.files import Files, of_kinds
from apps.hives.models import Hive
from apps.projects.access import access_work, part_in
from apps.projects.changes import Refused, changing
from apps.projects.models import Membership, Project
from apps.review.plans import requests_in_hand
from apps.skills.cards import lay_out, listing, quoted
from apps.skills.fitting import Fitting, Form, fit
from apps.skills.library import skill_for
from apps.skills.outlines import outline
from apps.swarm.briefs import brief_for, history_of
from apps.swarm.economies import always_outlined, cuts_for
from apps.swarm.pipeline import files_of
from apps.swarm.volunteers import must_stand_by
from apps.wording import in_english

Kind = Cell.Kind

# What one chat reply can hold, in shares. A ruling is alone on its card because it has only one path to write.
_CAPACITY = 6
_SHARES: dict[str, int] = {Kind.TESTS: 1, Kind.BEE: 1, Kind.SCREEN: 3}
_HEAR_THE_OWNER = (Kind.PLAN, Kind.DESIGN, Kind.SCREEN, Kind.REPAIR, Kind.REVIEW)


def _owners_words(project: Project) -> list[str]:
    """Every request of the change in hand is whole. Earlier ones are in the plan by now, so a reminder will do."""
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


def _material(app: App, given: Files, own: Files, forms: dict[str, Form]) -> Iterator[str]:
    short = [path for path in {**given, **own} if forms.get(path) == Form.OUTLINE]
    outlines = {path: text for path in short if (text := outline(app, path))}
    absent = [path for path in {**given, **own} if forms.get(path) == Form.ABSENT]
    for title, files in (("Files to work from:", given), ("These files of yours exist already:", own)):
        yield listing(
            title, {path: text for path, text in files.items() if path not in outlines and path not in absent}
        )
    yield listing("These files exist too. To save room they are outlined, which is not how they are written:", outlines)
    if absent:
        yield f"These exist too, and are left out to save room: {', '.join(absent)}."
    if absent or any(path.startswith(("dances/", "bees/")) for path in outlines):
        yield f'If you cannot do without one of them whole, write only `{NEED}`: `{{"files": ["<path>"]}}`.'


@in_english()
def write_card(
    cells: list[Cell], files: Files, owners_words: Sequence[str] = (), released: Files | None = None
) -> Fitting:
    app, skill = App.parse(files), skill_for(cells[0].role)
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
    sections = [*skill.sections, *(section for brief in briefs for section in brief.sections), *_called_for(app, cells)]
    # A draft that cannot be parsed leaves the accepted file to stand for it.
    as_drafted = App.parse(drafted)
    as_drafted.parts = {kind: app.all(kind) | as_drafted.all(kind) for kind in {*app.parts, *as_drafted.parts}}

    def write(forms: dict[str, Form]) -> str:
        kept = [title for title in sections if f"## {title}" not in forms]
        return lay_out(skill, kept, [*owners_words, *_material(as_drafted, given, own, forms)], dict.fromkeys(tasks))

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
    return fit(write, *([cut for cut in each if cut[0] not in whole] for each in (always, cuts)))


def _written(project: Project, cells: list[Cell], files: Files, released: Files) -> tuple[str, bool]:
    """The card's text, and whether it fits a chat without leaving out an example that is new."""
    words = _owners_words(project) if any(cell.kind in _HEAR_THE_OWNER for cell in cells) else []
    card = write_card(cells, files, words, released)
    new = [path for path, text in of_kinds(files, "example").items() if text != released.get(path)]
    return card.text, card.fits and all(card.forms.get(path) != Form.ABSENT for path in new)


def _kept(project: Project, cells: list[Cell], text: str) -> Card:
    bases, role = {str(cell.id): cell.basis for cell in cells}, cells[0].role
    fields = {"project": project, "role": role, "skill": str(skill_for(role)), "bases": bases, "text": text}
    return Card.objects.get_or_create(digest=digest([text, bases]), defaults=fields)[0]


def _ready_for(project: Project, person: User | None) -> list[Cell]:
    """Those that they hold, or else those that nobody does. Nobody can keep an owner from their own project's work."""
    ready = sorted(Cell.objects.filter(status=Cell.Status.OPEN), key=lambda cell: list(Role).index(cell.role))
    if person is None:
        return ready
    if must_stand_by(project, person):
        return []
    theirs, free = ([cell for cell in ready if cell.holder_id == holder] for holder in (person.pk, None))
    return theirs or free or (ready if part_in(person, project) == Membership.Role.OWNER else [])


def open_cells_of(card: Card) -> list[Cell]:
    offered = Cell.objects.filter(id__in=card.bases, status=Cell.Status.OPEN)
    if cells := [cell for cell in offered if cell.basis == card.bases[str(cell.id)]]:
        return cells
    raise Refused(_("That card has been answered or is out of date. Copy the current card, shown here."))


def take_card(*, card: Card, by: User, model: str = "") -> None:
    """Lease its cells, so that others are given other work and the dashboard shows who has it."""
    with changing(card.project):
        project = access_work(by, card.project.slug)
        cells = open_cells_of(card)
        if any(cell.holder_id not in (None, by.pk) for cell in cells) and part_in(by, project) != Membership.Role.OWNER:
            raise Refused(_("Someone else has just taken that card. You can still answer it, or wait for the next."))
        hold(project, cells, by, model)


def give_back(*, project: Project, by: User) -> None:
    with changing(project):
        let_go(project, by)


def next_card(project: Project, person: User | None = None) -> Card | None:
    """As many ready cells of one role as a chat can take in, and answer. It is the same until something changes."""
    with changing(project):
        ready = _ready_for(project, person)
        cells, room = [], _CAPACITY
        for cell in ready:
            if cell.role == ready[0].role and (share := _SHARES.get(cell.kind, _CAPACITY)) <= room:
                cells.append(cell)
                room -= share
        if not cells:
            return None
        files, released = working_files(), files_of(Hive.Kind.PREVIEW)
        while True:
            text, is_roomy = _written(project, cells, files, released)
            if is_roomy or len(cells) == 1:
                return _kept(project, cells, text)
            cells.pop()


def card_holding(project: Project, labels: Collection[str]) -> Card | None:
    """For a recorded answer, which is to certain cells however many of them would fit on a card today."""
    with changing(project):
        cells = [cell for cell in Cell.objects.filter(status=Cell.Status.OPEN) if cell.label in labels]
        if not cells:
            return None
        text, _is_roomy = _written(project, cells, working_files(), files_of(Hive.Kind.PREVIEW))
        return _kept(project, cells, text)
