from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.projects.access import Role, access_project, part_in, signed_in
from apps.projects.scope import in_projects
from apps.receipts.access import with_receipts, works_of
from apps.receipts.bylines import BylineForm, byline_of, set_byline


@require_safe
def commits_page(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_project(request.user, slug)
    with in_projects(project.id):
        listed = with_receipts(works_of(project))
    part, has_cells = part_in(request.user, project), any(not each.work.is_release for each in listed)
    context = {
        "project": project,
        "page": Paginator(listed[::-1], 30).get_page(request.GET.get("page")),
        "may_bridge": part == Role.OWNER or (part == Role.MEMBER and has_cells),
        "has_receipts": any(each.receipt for each in listed),
    }
    return render(request, "receipts/commits.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def byline_page(request: HttpRequest) -> HttpResponse:
    person = signed_in(request)
    form = BylineForm(request.POST if request.method == "POST" else None, initial={"text": byline_of(person)})
    if form.is_valid():
        set_byline(person, **form.cleaned_data)
        messages.success(request, _("It is saved. Commits that are made already stay as they are."))
        return redirect("byline")
    return render(request, "receipts/byline.html", {"form": form})
