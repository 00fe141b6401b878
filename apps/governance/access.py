"""Who may steer a project, and which of its decisions and reasons are published."""

from django.db.models import Case, F, Q, QuerySet, TextField, When

from apps.audit.readers import Readers, readers_of
from apps.governance.models import Decision
from apps.projects.access import TEAM, Person, listed, owned_by, part_in
from apps.projects.models import Project

PUBLISHED = [Decision.Kind.LISTING_APPROVED, *(kind for kind in Decision.Kind if readers_of(kind) == Readers.PUBLIC)]
"""The decisions that bear on other people's work."""


def steered_by(user: Person) -> QuerySet[Project]:
    """Their own and, for the operator, the public ones."""
    return owned_by(user) | listed() if getattr(user, "runs_site", False) else owned_by(user)


def published_decisions(reader: Person, project: Project) -> QuerySet[Decision]:
    """For someone who may see the project, the latest first. `told` is the reason, or None if it is not theirs."""
    is_outsider = part_in(reader, project) not in TEAM
    told = Case(When(Q(is_reason_public=True), F("reason")), output_field=TextField()) if is_outsider else F("reason")
    decisions = Decision.objects.filter(project=project, kind__in=PUBLISHED).select_related("by").order_by("-id")
    return decisions.defer("reason").annotate(told=told)
