"""Keeps a Bee's Tester, Builder and Reviewer as far apart as the project requires.

In a public project they are different people, judged by the cards that each was shown. Only its owner may be more
than one of them, since there may be nobody else. The registry and the release's report then say so.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.models import ROLES, Cell, Deal, Part, Role
from apps.formats.files import classify
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.projects.changes import Refused, changing
from apps.projects.models import Membership, Project
from apps.projects.scope import prepared
from apps.review.suites import SUITE

Independence = Project.Independence

APART = frozenset({Role.TESTER, Role.BUILDER, Role.REVIEWER})


class Job(NamedTuple):
    kind: str
    subject: str
    feature: str
    bees: Sequence[str] = ()


JOB_OF_A_DEAL = ("cell__kind", "cell__subject", "cell__feature", "bees")


class _Placed(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def subject(self) -> str: ...
    @property
    def feature(self) -> str: ...


def _is_of_one_bee(cell: _Placed) -> bool:
    """A review or a repair shows every Bee of an app, or of a library's feature."""
    return cell.kind not in (Cell.Kind.REVIEW, Cell.Kind.TRY_REVIEW, Cell.Kind.REPAIR)


class Seen:
    """The roles that one person has had in one project."""

    def __init__(self, shown: Iterable[Job]) -> None:
        self._on_bee: dict[str, set[Role]] = defaultdict(set)
        self._on_all_of: dict[str, set[Role]] = defaultdict(set)
        self._on_any_of: dict[str, set[Role]] = defaultdict(set)
        for job in shown:
            if (role := ROLES[job.kind]) in APART:
                (self._on_bee[job.subject] if _is_of_one_bee(job) else self._on_all_of[job.feature]).add(role)
                self._on_any_of[job.feature].add(role)
                for bee in job.bees:
                    self._on_bee[bee].add(role)

    def other_roles(self, cell: _Placed) -> set[Role]:
        """Those that they have had on this cell's Bees."""
        if not self._on_any_of or (role := ROLES[cell.kind]) not in APART:
            return set()
        if _is_of_one_bee(cell):
            return (self._on_bee[cell.subject] | self._on_all_of[cell.feature]) - {role}
        return self._on_any_of[cell.feature] - {role}


@prepared
def _shown(person: int) -> QuerySet[Deal, tuple[Any, ...]]:
    return Deal.objects.filter(person=person).values_list(*JOB_OF_A_DEAL)


def seen_by(person: User) -> Seen:
    return Seen(map(Job._make, _shown(person.pk)))


def independent_among(cells: list[Cell], person: User) -> list[Cell]:
    seen = seen_by(person)
    return [cell for cell in cells if not seen.other_roles(cell)]


def remembering_both() -> set[tuple[int, str]]:
    """Each person and Bee for which the person's agent was given the Tester's card, and a Builder's too."""
    cards = set(Deal.objects.filter(is_remembered=True).values_list("person", "cell__kind", "cell__subject"))
    repairers = {person for person, kind, _subject in cards if kind == Cell.Kind.REPAIR}
    tested = {(person, bee) for person, kind, bee in cards if kind == Cell.Kind.TESTS}
    return {(person, bee) for person, bee in tested if person in repairers or (person, Cell.Kind.BEE, bee) in cards}


def set_independence(*, project: Project, by: User, wanted: str, reason: str = "") -> None:
    with changing(project):
        decide(
            project,
            Decision.Kind.INDEPENDENCE_SET,
            wanted,
            by=by,
            reason=with_detail(reason, Independence(wanted).label),
        )
        if wanted == Independence.PEOPLE and Membership.objects.exclude(role=Membership.Role.OBSERVER).count() < 2:
            raise Refused(_("You are this project's only member, so nobody else could write the tests."))
        Project.objects.filter(id=project.id).update(independence=wanted)


def _other_side(path: str) -> list[str]:
    kind, name = classify(path) or ("", "")
    leaves = {"bee": SUITE} | dict.fromkeys(("tests", "properties", "reference"), ("bee.js",))
    return [f"bees/{name}/{leaf}" for leaf in leaves.get(kind, ())]


def plain_name(model: str) -> str:
    return "".join(filter(str.isalnum, model.casefold()))


@prepared
def _wanted(project_id: UUID) -> QuerySet[Project, str]:
    return Project.objects.filter(id=project_id).order_by().values_list("independence", flat=True)


def require_independence(project: Project, paths: list[str], by: User, model: str) -> None:
    """Refuses these files from whoever wrote their other side. Call it inside `changing`."""
    if opposite := [other for path in paths for other in _other_side(path)]:
        parts = Part.objects.filter(path__in=opposite)
        require_apart(project, parts.values_list("artifact__contributor", "artifact__model"), by, model)


def require_apart(project: Project, writers: Iterable[tuple[int | None, str]], by: User, model: str) -> None:
    """`writers` are the people and models of the other side."""
    (wanted,) = _wanted(project.id)
    if wanted == Independence.PEOPLE and any(person == by.id for person, _model in writers):
        raise Refused(_("In this project, tests and code come from different people. Leave this card to someone else."))
    if wanted == Independence.MODELS and not plain_name(model):
        raise Refused(_("In this project, tests and code come from different AIs. Say which AI wrote this answer."))
    if wanted == Independence.MODELS and any(plain_name(other) == plain_name(model) for _person, other in writers):
        message = _(
            "In this project, tests and code come from different AIs. Take this card to one other than %(model)s."
        )
        raise Refused(message % {"model": model})
