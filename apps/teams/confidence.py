"""The models that an owner trusts with a private project's cards."""

from collections.abc import Collection

from apps.accounts.models import User
from apps.formats.files import Json
from apps.formats.text import legible
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.projects.changes import changing
from apps.projects.models import Project


def allowed_models(project: Project) -> Json:
    """None for a public project, whose cards anyone may read."""
    if project.is_listed:
        return None
    return {"kinds": project.model_kinds.split(), "names": project.model_names.splitlines()}


def allow_models(*, project: Project, by: User, kinds: Collection[str], names: str, reason: str = "") -> None:
    """`names` are patterns, between line ends or commas. With none, any model of those kinds is allowed."""
    patterns = [each.strip() for each in legible(names).replace(",", "\n").splitlines() if each.strip()]
    with changing(project):
        chosen = {"model_kinds": " ".join(kinds), "model_names": "\n".join(dict.fromkeys(patterns))}
        detail = with_detail(reason, ", ".join(patterns))
        decide(project, Decision.Kind.MODELS_ALLOWED, chosen["model_kinds"], by=by, reason=detail)
        Project.objects.filter(id=project.id).update(**chosen)
