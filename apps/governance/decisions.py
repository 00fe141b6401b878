"""Notes a decision. Call these inside `changing`, so that the act of someone with no right to it is undone."""

from apps.accounts.models import User
from apps.governance.models import Decision
from apps.projects.access import require_operator, require_owner
from apps.projects.changes import record
from apps.projects.models import Project


def _note(project: Project, kind: Decision.Kind, subject: str, by: User, reason: str, about: User | None) -> None:
    Decision.objects.create(project=project, kind=kind, subject=subject, reason=reason, by=by, about=about)
    record(project, kind.value, actor=by, subject=subject, reason=reason, **({"about": about.pk} if about else {}))


def decide(
    project: Project, kind: Decision.Kind, subject: str, *, by: User, reason: str = "", about: User | None = None
) -> None:
    """The owner's."""
    require_owner(by, project)
    _note(project, kind, subject, by, reason, about)


def rule(project: Project, kind: Decision.Kind, *, by: User, reason: str) -> None:
    """The operator's."""
    require_operator(by)
    _note(project, kind, "", by, reason, None)
