"""The pages on which an owner decides who is in a project, and who can see it."""

from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.beekeeping.acts import respond_to_act
from apps.formats.files import Json
from apps.projects.access import owned_by, signed_in
from apps.projects.changes import Refused
from apps.projects.models import Membership, Project
from apps.teams.confidence import allowed_models
from apps.teams.forms import InviteForm
from apps.teams.invitations import invite, link_for, open_invitations

_A_PAGE = 30
_BY_ROLE = Case(*(When(role=role, then=place) for place, role in enumerate(Membership.Role)))


def _invited(request: HttpRequest, project: Project, form: InviteForm) -> Json:
    """The code is shown in this response alone: a redirect would have to keep it somewhere."""
    try:
        if form.is_valid():
            code = invite(project=project, by=signed_in(request), **form.cleaned_data)
            return {"code": code, "link": link_for(request, code), "form": InviteForm()}
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return {"form": form}


@require_http_methods(["GET", "POST"])
def people_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    context: Json = {"title": _("People"), "project": project, "form": InviteForm()}
    if request.POST.get("act") == "invite":
        context |= _invited(request, project, InviteForm(request.POST))
    elif request.method == "POST" and (response := respond_to_act(request, project)):
        return response
    people = Membership.objects.select_related("user").order_by(_BY_ROLE, "id")
    context |= {"page": Paginator(people, _A_PAGE).get_page(request.GET.get("page")), "invitations": open_invitations()}
    is_refused = request.method == "POST" and "code" not in context
    return render(request, "beekeeping/people.html", context, status=400 if is_refused else 200)


@require_http_methods(["GET", "POST"])
def settings_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    if request.method == "POST" and (response := respond_to_act(request, project)):
        return response
    context = {"title": _("Settings"), "project": project}
    context |= {"allowed_models": allowed_models(project), "model_kinds": Project.ModelKind.choices}
    context["link"] = request.build_absolute_uri(reverse("join", args=[project.slug])) if project.is_listed else ""
    return render(request, "beekeeping/settings.html", context, status=400 if request.method == "POST" else 200)


urls = [path("people/", people_page, name="people"), path("settings/", settings_page, name="settings")]
