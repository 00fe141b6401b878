"""Anyone who can see a project, or open its app, can report it to the site's operator."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from apps.hives.models import Hive
from apps.moderation.models import Report
from apps.projects.access import Person, require_operator, visible_to
from apps.projects.changes import TooOften
from apps.projects.models import Project
from apps.projects.scope import across_projects

REPORTS = Limit("report", 10, timedelta(hours=1))


def access_reportable(user: Person, slug: str) -> Project:
    audiences = [Project.Audience.VISITOR, *([Project.Audience.SIGNED_IN] if user.is_authenticated else [])]
    with across_projects():
        is_live = Exists(Hive.objects.filter(project=OuterRef("id"), kind=Hive.Kind.LIVE))
    opens = Q(is_live, audience__in=audiences, is_taken_down=False)
    return get_object_or_404(Project.objects.filter(opens | Q(id__in=visible_to(user))), slug=slug)


def file_report(request: HttpRequest, project: Project, *, kind: str, text: str) -> Report:
    if not REPORTS.allows(request):
        raise TooOften(_("Ten reports have come from here within the hour. Send this one later."))
    by = request.user if isinstance(request.user, User) else None
    return Report.objects.create(project=project, kind=kind, text=text, by=by)


def open_reports(by: Person) -> QuerySet[Report]:
    require_operator(by)
    return Report.objects.filter(is_open=True).select_related("project", "by").order_by("id")


def dismiss_report(*, by: User, report: int) -> None:
    open_reports(by).filter(id=report).update(is_open=False)
