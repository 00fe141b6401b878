"""Which people and which models have done a project's work."""

from collections import Counter
from dataclasses import dataclass
from typing import TypeVar

from django.db.models import Count

from apps.cells.models import Answer
from apps.dashboard.feed import names_of
from apps.nectar.access import nectar_in
from apps.projects.models import Project

T = TypeVar("T")


@dataclass(frozen=True)
class Credit:
    """A person's or a model's share of the work. The name is empty for a deleted account or an unnamed model."""

    name: str
    answers: int
    cells: int


@dataclass(frozen=True)
class Contributor(Credit):
    nectar: int
    """What they hold from this project, in milligrams."""
    has_page: bool


def contributors(project: Project, people: list[tuple[int | None, int, int]]) -> list[Contributor]:
    ids = [person for person, _answers, _cells in people]
    names, held, found = names_of(ids), nectar_in(project.id, ids), []
    for person, answers, cells in people:
        name, (nectar, is_public) = names.get(person, ""), held.get(person, (0, False))
        found.append(Contributor(name, answers, cells, nectar, bool(name) and is_public and project.is_listed))
    return found


def _ranked(answers: Counter[T], cells: Counter[T]) -> list[tuple[T, int, int]]:
    return sorted(((key, count, cells[key]) for key, count in answers.items()), key=lambda row: (-row[2], -row[1]))


def credits_for(
    done: list[tuple[int | None, str]],
) -> tuple[list[tuple[int | None, int, int]], list[tuple[str, int, int]]]:
    """Each person and each model, with their answers and their finished cells. `done` says who finished each."""
    people: Counter[int | None] = Counter()
    models: Counter[str] = Counter()
    for person, model, count in Answer.objects.values_list("by", "model").annotate(Count("id")).order_by("by", "model"):
        people[person] += count
        models[model] += count
    by_person, by_model = Counter(person for person, _model in done), Counter(model for _person, model in done)
    return _ranked(people, by_person), _ranked(models, by_model)
