"""The page on which an owner rewords, adds or removes an example."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.beekeeping.acts import respond_to_act
from apps.cells.models import Cell
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.files import of_kinds
from apps.formats.scripts import script_of
from apps.formats.text import legible
from apps.projects.access import owned_by
from apps.projects.scope import in_projects
from apps.review.plans import plan_hash


def _samples() -> list[str]:
    milk, add = _("Milk"), _("Add")
    steps = [
        {"who": "Ann", "fill": _("New task"), "with": milk},
        {"who": "Ann", "choose": _("Urgent"), "in": _("Priority")},
        {"who": "Ann", "press": add},
        {"who": "Ann", "press": _("Remove"), "near": milk},
        {"who": "Ann", "sees": milk},
        {"who": "Bob", "doesNotSee": milk},
        {"wait": 7_200_000},
    ]
    return script_of({"title": "", "people": {"Ann": "signedIn"}, "steps": steps})[1:]


@require_http_methods(["GET", "POST"])
def reword_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    if request.method == "POST" and (response := respond_to_act(request, project)):
        return response
    with in_projects(project.id):
        cell, files = Cell.objects.filter(kind=Cell.Kind.PLAN, status=Cell.Status.DONE).first(), working_files()
    name, examples = request.GET.get("example", ""), App.parse(of_kinds(files, "example")).all("example")
    if cell and name and name not in examples and request.method == "GET":
        raise Http404
    lines = legible(script_of(examples[name])) if name in examples else []
    context = {
        "title": _("Reword an example") if name else _("Add an example"),
        "project": project,
        "can_edit": cell is not None,
        "plan_hash": cell and plan_hash(cell, files),
        "name": name,
        "script": request.POST.get("script", "\n".join(lines)),
        "rows": max(8, len(lines) + 3),
        "samples": _samples(),
    }
    return render(request, "beekeeping/reword.html", context, status=400 if request.method == "POST" else 200)
