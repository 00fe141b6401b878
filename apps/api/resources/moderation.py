"""Reports, and what the site's operator decides about them and about public listings."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import OperatorsEndpoint, ReadersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.shapes import Person, ProjectName
from apps.beekeeping import operating
from apps.beekeeping.acts.base import words
from apps.beekeeping.operating import with_owners
from apps.governance.decisions import with_turns
from apps.moderation import listings, models, reports
from apps.moderation.views import ReportForm
from apps.projects.models import Project


class Report(Shape):
    id = s.IntegerField()
    project = ProjectName()
    kind = s.ChoiceField(models.Report.Kind.choices)
    text = s.CharField()
    by = Person(allow_null=True)
    created = s.DateTimeField()


class Case(ProjectName):
    """A project as the operator sees it, which may be a private one."""

    owner = s.CharField()
    notice = s.CharField()


class Candidate(Case):
    """A project that asks to be public."""

    goal = s.CharField()
    turn = s.IntegerField(help_text="Name it when you agree.")


class Ruling(shape_of("Why", {"reason": words()})):  # type: ignore[misc]
    project = s.SlugField(help_text="Its slug.")
    turn = s.IntegerField(min_value=0, required=False, help_text="Needed to agree. The list of requests gives it.")
    act = s.ChoiceField(
        [
            ("agree", "List a project that asks to be public, with a reason that is published"),
            ("refuse", "Refuse that, with a reason"),
            ("take_down", "Close any project and its app, with a reason"),
            ("put_back", "Open it again"),
        ]
    )


class FileReport(ReadersEndpoint):
    who = "Anyone who can see the project, or open its app."

    def find(self, slug: str) -> Project:
        return reports.access_reportable(self.request.user, slug)

    @operation(body=shape_of("NewReport", ReportForm.base_fields))
    def post(self, **given: Any) -> None:
        """Report a project or its app to the site's operator."""
        reports.file_report(self.request, self.project, **valid(ReportForm(given)).cleaned_data)


class Reports(OperatorsEndpoint):
    @operation(lists=Report)
    def get(self) -> list[models.Report]:
        """List the open reports, the oldest first."""
        return self.page(reports.open_reports(self.person))


class Dismiss(OperatorsEndpoint):
    @operation()
    def post(self, report: int) -> None:
        """Close a report, and leave its project as it is."""
        reports.dismiss_report(
            by=self.person, report=get_object_or_404(reports.open_reports(self.person), id=report).id
        )


class Requests(OperatorsEndpoint):
    @operation(lists=Candidate)
    def get(self) -> list[Project]:
        """List the projects that ask to be public, the oldest first."""
        return self.page(with_turns(with_owners(listings.requested())).order_by("created", "id"))


class TakenDown(OperatorsEndpoint):
    @operation(lists=Case)
    def get(self) -> list[Project]:
        """List the projects that have been taken down."""
        return self.page(with_owners(Project.objects.filter(is_taken_down=True)).order_by("-changed", "id"))


class Rulings(OperatorsEndpoint):
    @operation(body=Ruling)
    def post(self, **given: Any) -> None:
        """Rule on a project. Its owner can read the reason."""
        get_object_or_404(Project, slug=given["project"])
        valid(operating.Ruling(given)).carry_out(self.person)


urls = [
    path("projects/<slug:slug>/report/", FileReport.as_view(), name="api_report"),
    path("operator/reports/", Reports.as_view(), name="api_reports"),
    path("operator/reports/<id:report>/dismiss/", Dismiss.as_view(), name="api_dismiss"),
    path("operator/requests/", Requests.as_view(), name="api_requests"),
    path("operator/taken-down/", TakenDown.as_view(), name="api_taken_down"),
    path("operator/rulings/", Rulings.as_view(), name="api_rulings"),
]
