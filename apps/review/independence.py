"""Keeps a Bee's Tester, Builder and Reviewer as far apart as the project requires.

In a public project they are different people, judged by the cards that each was shown. Only its owner may be more
than one of them, since there may be nobody else. The registry and the release's report then say so.
"""

from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.models import ROLES, Cell, Deal, Part, Role
from apps.formats.files import classify
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.projects.changes import Refused, changing
from apps.projects.models import Membership, Project
from apps.review.suites import SUITE

Independence = Project.Independence

APART = frozenset({Role.TESTER, Role.BUILDER, Role.REVIEWER})
_EVERY_BEE = ""


class Seen:
    """The roles that one person has had in one project."""

    def __init__(self, cells: Iterable[tuple[str, str]]) -> None:
        """The kind and subject of each cell that they were shown."""
        self._bees: dict[Role, set[str]] = defaultdict(set)
        for kind, subject in cells:
            if ROLES[kind] in APART:
                self._bees[ROLES[kind]].add(subject)

    def other_roles(self, kind: str, subject: str) -> set[Role]:
        """Those that they have had on this cell's Bee. A review or a repair shows every Bee."""
        if ROLES[kind] not in APART:
            return set()
        shared = (role for role, bees in self._bees.items() if subject == _EVERY_BEE or {subject, _EVERY_BEE} & bees)
        return set(shared) - {ROLES[kind]}


def seen_by(person: User) -> Seen:
    return Seen(Deal.objects.filter(person=person).values_list("cell__kind", "cell__subject"))


def independent_among(cells: list[Cell], person: User) -> list[Cell]:
    seen = seen_by(person)
    return [cell for cell in cells if not seen.other_roles(cell.kind, cell.subject)]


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


def require_independence(project: Project, paths: list[str], by: User, model: str) -> None:
    """Refuses these files from whoever wrote their other side. Call it inside `changing`."""
    wanted = Project.objects.values_list("independence", flat=True).get(id=project.id)
    if wanted == Independence.CARDS:
        return
    opposite = [other for path in paths for other in _other_side(path)]
    writers = Part.objects.filter(path__in=opposite).values_list("artifact__contributor", "artifact__model")
    if wanted == Independence.PEOPLE and any(person == by.id for person, _model in writers):
        raise Refused(_("In this project, tests and code come from different people. Leave this card to someone else."))
    if wanted == Independence.MODELS and opposite and not plain_name(model):
        raise Refused(_("In this project, tests and code come from different AIs. Say which AI wrote this answer."))
    if wanted == Independence.MODELS and any(plain_name(other) == plain_name(model) for _person, other in writers):
        message = _(
            "In this project, tests and code come from different AIs. Take this card to one other than %(model)s."
        )
        raise Refused(message % {"model": model})
