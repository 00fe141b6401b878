from apps.accounts.models import User
from apps.governance.models import Decision
from apps.projects.access import require_owner
from apps.projects.changes import record
from apps.projects.models import Project


def decide(project: Project, kind: Decision.Kind, subject: str, *, by: User, reason: str = "") -> None:
    """Note an owner's decision. Call it inside `changing`, so that anyone else's act is undone with it."""
    require_owner(by, project)
    Decision.objects.create(project=project, kind=kind, subject=subject, reason=reason, by=by)
    record(project, kind.value, actor=by, subject=subject, reason=reason)
