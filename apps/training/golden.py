"""Chooses the golden cases of a Skill: finished cells whose cards carried some version of it."""

from collections import defaultdict
from itertools import chain, zip_longest
from typing import NamedTuple

from apps.cells.models import TRIALS, Answer, Cell
from apps.cells.parts import files_for
from apps.formats.files import Files, of_kinds
from apps.goals.models import Feature
from apps.intake.paths import writes
from apps.review.suites import has_built_bee
from apps.skills.documents import Skill
from apps.skills.library import UI_DESIGN
from apps.skills.provenance import mentions

Kind, Status = Cell.Kind, Cell.Status

MOST_CASES = 3
_ANSWERS_READ = 200
# The gate can say most about the first.
_TELLING = (Kind.BEE, Kind.TESTS, Kind.SCREEN, Kind.DESIGN, Kind.PLAN, Kind.SPLIT, Kind.REVIEW)


class Golden(NamedTuple):
    cell: Cell
    files: Files
    answers: int


def _passed_with(name: str) -> list[Cell]:
    latest = Answer.objects.filter(card__skill__contains=f"{name} ").order_by("-id")[:_ANSWERS_READ]
    offered = {
        (int(cell), basis)
        for named, bases in latest.values_list("card__skill", "card__bases")
        if any(each.name == name for each in mentions(named))
        for cell, basis in bases.items()
    }
    done = Cell.objects.filter(id__in=[cell for cell, _basis in offered], kind__in=TRIALS, status=Status.DONE)
    return [cell for cell in done if (cell.id, cell.basis) in offered]


def _carries(cell: Cell, skill: Skill) -> bool:
    """Whether a card for this cell alone would. A Bee often shares its card with the screen."""
    return cell.kind == Kind.SCREEN if skill.name == UI_DESIGN else cell.role in skill.roles


def _can_be_set_again(cell: Cell) -> bool:
    match cell.kind:
        case Kind.TESTS:
            return has_built_bee(cell)
        case Kind.BEE:
            return Cell.objects.filter(kind=Kind.TESTS, subject=cell.subject, status=Status.DONE).exists()
        case Kind.PLAN | Kind.DESIGN if cell.reads is None:
            # An app that grew by features is more than one answer can hold.
            return not Feature.objects.exists()
        case Kind.SCREEN | Kind.REVIEW if cell.reads is None:
            # They are judged with the whole app, which must therefore be sound.
            unfinished = Cell.objects.exclude(status__in=[Status.DONE, Status.DROPPED])
            is_reviewed = Cell.objects.filter(kind=Kind.REVIEW, status=Status.DONE).exists()
            return is_reviewed and not unfinished.exclude(kind__in=TRIALS.values()).exists()
    return True


def _files_before(cell: Cell) -> Files:
    files = files_for([cell])
    if cell.kind in (Kind.PLAN, Kind.DESIGN):
        files = of_kinds(files, "plan", "example", "call")
    return {path: text for path, text in files.items() if not writes(cell, path)}


def _answers_to(cell: Cell) -> list[str]:
    answers = Answer.objects.filter(card__bases__contains=f'"{cell.id}":"{cell.basis}"')
    return list(answers.exclude(status=Answer.Status.UNCHECKED).order_by("id").values_list("status", flat=True))


def _answers_taken(cell: Cell) -> int:
    answers = _answers_to(cell)
    if cell.kind == Kind.PLAN and Answer.Status.ACCEPTED in answers:
        # Later answers were to the owner's changes.
        return answers.index(Answer.Status.ACCEPTED) + 1
    # A trial's screen has to pass the examples, which the first one may have done only after a repair.
    repairs = Cell.objects.filter(kind=Kind.REPAIR) if cell.kind == Kind.SCREEN else ()
    return max(1, len(answers) + sum(len(_answers_to(repair)) for repair in repairs))


def golden_cases(skill: Skill) -> list[Golden]:
    """Of as many kinds as there are. The project must be in scope."""
    by_kind: dict[str, list[Cell]] = defaultdict(list)
    for cell in _passed_with(skill.name):
        if _carries(cell, skill) and len(by_kind[cell.kind]) < MOST_CASES and _can_be_set_again(cell):
            by_kind[cell.kind].append(cell)
    in_turn = [*filter(None, chain.from_iterable(zip_longest(*(by_kind[kind] for kind in _TELLING))))]
    return [Golden(cell, _files_before(cell), _answers_taken(cell)) for cell in in_turn[:MOST_CASES]]
