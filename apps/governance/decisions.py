"""Notes a decision. Call these inside `changing`, so that the act of someone with no right to it is undone."""

from apps.accounts.models import User
from apps.formats.files import Json
from apps.governance.models import Decision
from apps.projects.access import require_operator, require_owner
from apps.projects.changes import record
from apps.projects.models import Project


def _note(decision: Decision, **facts: Json) -> None:
    decision.save()
    facts |= {"about": decision.about_id} if decision.about_id else {}
    record(
        decision.project, decision.kind, actor=decision.by, subject=decision.subject, reason=decision.reason, **facts
    )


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
    """The owner's. The facts go only into the registry."""
    require_owner(by, project)
    _note(Decision(project=project, kind=kind.value, subject=subject, reason=reason, by=by, about=about), **facts)


def rule(project: Project, kind: Decision.Kind, *, by: User, reason: str) -> None:
    """The operator's."""
    require_operator(by)
    _note(Decision(project=project, kind=kind.value, reason=reason, by=by))


def with_detail(reason: str, detail: object) -> str:
    """Their own words, if they gave any, above what the decision's kind does not say."""
    return f"{reason}\n{detail}".strip()
