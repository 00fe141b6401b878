from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.memory.access import LONGEST_QUERY, experiences_for
from apps.memory.forms import PreferenceForm
from apps.memory.preferences import add_preference, delete_preference, preferences_of
from apps.projects.access import access_project, part_in, signed_in
from apps.projects.changes import Refused
from apps.projects.scope import in_projects


@require_safe
def memories(request: HttpRequest, slug: str) -> HttpResponse:
    project, words = access_project(request.user, slug), request.GET.get("q", "").strip()[:LONGEST_QUERY]
    with in_projects(project.id):
        page = Paginator(experiences_for(request.user, project, words), 30).get_page(request.GET.get("page"))
        context = {"project": project, "page": page, "part": part_in(request.user, project), "is_on": settings.MEMORY}
        return render(request, "memory/memories.html", context | {"words": words, "longest": LONGEST_QUERY})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def preferences(request: HttpRequest) -> HttpResponse:
    person, form = signed_in(request), PreferenceForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            add_preference(person, **form.cleaned_data)
        except Refused as refusal:
            form.add_error("text", str(refusal))
        else:
            messages.success(request, _("It is kept. Apps that are built already stay as they are."))
            return redirect("preferences")
    context = {"form": form, "preferences": preferences_of(person), "is_on": settings.MEMORY}
    return render(request, "memory/preferences.html", context)


@require_POST
@login_required
def delete(request: HttpRequest, preference: int) -> HttpResponse:
    delete_preference(signed_in(request), preference)
    messages.success(request, _("That preference will be on no more cards."))
    return redirect("preferences")
