"""Notes a decision. Call these inside `changing`, so that the act of someone with no right to it is undone."""

from django.db.models import Func, OuterRef, QuerySet, Subquery
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.files import Json
from apps.governance.access import PUBLISHED, steered_by
from apps.governance.models import Decision
from apps.projects.access import Role, listed, part_in, require_operator, require_owner
from apps.projects.changes import Refused, record, touch
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects
from apps.registry.chain import append
from apps.registry.models import Entry

Kind = Decision.Kind

_TAKE_A_TURN = [Kind.PAUSED, Kind.RESUMED, Kind.BOOSTED, Kind.BEACON_SET, Kind.LISTING_WANTED, Kind.LISTING_WITHDRAWN]
_TAKE_A_TURN += [Kind.LISTING_APPROVED, Kind.LISTING_REFUSED, Kind.TAKEN_DOWN, Kind.PUT_BACK]
"""With all that changes who may read a reason, so that one typed in private is never published."""


def _note(decision: Decision, **facts: Json) -> Entry:
    """A reason whose readers are not those of its decision's entry goes in an entry of its own."""
    project, by, reason = decision.project, decision.by, decision.reason
    is_approval, is_published = decision.kind == Kind.LISTING_APPROVED, decision.kind in PUBLISHED
    decision.is_reason_public = is_approval or (is_published and listed().filter(id=project.id).exists())
    decision.facts, is_kept = facts, is_published and not decision.is_reason_public and bool(reason)
    decision.save()
    body = {"actor": decision.by_id, "subject": decision.subject, "reason": None if is_kept else reason, **facts}
    entry = append(project.id, decision.kind, body | ({"about": decision.about_id} if decision.about_id else {}))
    touch(project.id)
    if is_kept:
        record(project, "reason.kept", actor=by, entry=entry.number, reason=reason)
    elif is_approval:
        record(project, "reason.published", actor=by, entry=entry.number, decision=decision.kind, reason=reason)
    return entry


def decide(
    project: Project,
    kind: Decision.Kind,
    subject: str,
    *,
    by: User,
    reason: str = "",
    about: User | None = None,
    **facts: Json,
) -> None:
    """The owner's."""
    require_owner(by, project)
    _note(Decision(project=project, kind=kind.value, subject=subject, reason=reason, by=by, about=about), **facts)


def rule(project: Project, kind: Decision.Kind, *, by: User, reason: str) -> None:
    """The operator's."""
    require_operator(by)
    _note(Decision(project=project, kind=kind.value, reason=reason, by=by), operator=True)


def steer(
    project: Project, kind: Decision.Kind, subject: str, *, by: User, turn: int, reason: str, **facts: Json
) -> Entry:
    """The owner's or, in a public project, the operator's."""
    if not steered_by(by).filter(id=project.id).exists():
        raise Http404
    require_reason(reason)
    require_turn(project, turn)
    facts |= {} if part_in(by, project) == Role.OWNER else {"operator": True}
    return _note(Decision(project=project, kind=kind.value, subject=subject, reason=reason, by=by), turn=turn, **facts)


def require_reason(reason: str) -> None:
    if not reason.strip():
        raise Refused(_("Give your reason. Whoever can see the project can read it."))


def with_turns(projects: QuerySet[Project]) -> QuerySet[Project]:
    """A project's turn counts its listing and steering decisions. One that names it cannot be sent a second time."""
    with across_projects():
        taken = Decision.objects.filter(project=OuterRef("id"), kind__in=_TAKE_A_TURN)
    return projects.annotate(turn=Subquery(taken.values(count=Func("id", function="COUNT"))))


def turn_of(project: Project) -> int:
    with in_projects(project.id):
        return Decision.objects.filter(kind__in=_TAKE_A_TURN).count()


def require_turn(project: Project, turn: int | None) -> None:
    if turn != turn_of(project):
        raise Refused(_("Something was decided since you looked, so nothing was done. Look again, then decide."))


def with_detail(reason: str, detail: object) -> str:
    """Their own words, if they gave any, above what the decision's kind does not say."""
    return f"{reason}\n{detail}".strip()
