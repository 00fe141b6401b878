from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.guards import access, counterexamples
from apps.guards.seats import place_in
from apps.projects.access import access_project, part_in, signed_in
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import in_projects

_A_PAGE, _REPORTS = 30, 5


class CaseForm(forms.Form):
    result = forms.IntegerField(min_value=1, max_value=2**31 - 1)
    case = forms.CharField()


def _report(request: HttpRequest, project: Project) -> bool:
    if not (form := CaseForm(request.POST)).is_valid():
        messages.error(request, _("Choose a Bee, and give the case as JSON."))
        return False
    try:
        counterexamples.report(project=project, by=signed_in(request), **form.cleaned_data)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return False
    messages.success(request, _("Waggle is running your case. Reload this page in a moment to see what it found."))
    return True


@require_http_methods(["GET", "HEAD", "POST"])
def guards(request: HttpRequest, slug: str) -> HttpResponse:
    project, person = access_project(request.user, slug), request.user.pk
    with in_projects(project.id):
        may_report = person is not None and place_in(project, person) is not None
        if request.method == "POST" and not may_report:
            raise Http404
        if request.method == "POST" and _report(request, project):
            return redirect("guards", slug)
        page = Paginator(access.latest_results(), _A_PAGE).get_page(request.GET.get("page"))
        context = {
            "project": project,
            "part": part_in(request.user, project),
            "overview": access.overview_of(project),
            "page": page,
            "results": access.shown(request.user, project, page),
            "guards": access.guards_of(project),
            "may_report": may_report and any(each.stands for each in page),
            "reports": counterexamples.reported_by(person)[:_REPORTS] if person else (),
        }
        return render(request, "guards/guards.html", context, status=400 if request.method == "POST" else 200)
