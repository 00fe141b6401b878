"""Keeps a Bee's Tester and its Builder as far apart as the project requires."""

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.cells.models import Part
from apps.formats.files import classify
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.projects.changes import Refused, changing
from apps.projects.models import Membership, Project
from apps.review.suites import SUITE

Independence = Project.Independence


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
