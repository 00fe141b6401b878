from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.councils.access import access_run, runs_for
from apps.councils.teams import documents
from apps.councils.teams.acts import team_of
from apps.councils.teams.driver import KIND
from apps.councils.teams.forms import BriefForm, InterventionForm
from apps.councils.telling import STATUSES
from apps.projects.access import Role, access_within, owned_by, part_in, require_owner, signed_in
from apps.projects.changes import Refused
from apps.projects.scope import in_projects


@login_required
@require_http_methods(["GET", "POST"])
def new_team(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_within(owned_by, request.user, slug)
    form = BriefForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect("team", slug, form.carry_out(project, signed_in(request)).id)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    earlier = runs_for(request.user, project).filter(kind=KIND)[:20]
    context = {"project": project, "form": form, "can_search": bool(settings.SEARCH_URL), "earlier": earlier}
    return render(request, "councils/teams/new.html", context, status=400 if form.errors else 200)


@require_http_methods(["GET", "POST"])
def team_page(request: HttpRequest, slug: str, team: int) -> HttpResponse:
    run, chosen = access_run(request.user, slug, team), request.POST.getlist("experts")
    is_owner, form = part_in(request.user, run.project) == Role.OWNER, InterventionForm()
    if request.method == "POST":
        require_owner(request.user, run.project)
        form = InterventionForm({**request.POST.dict(), "experts": ",".join(chosen)})
    if form.is_valid():
        try:
            form.carry_out(run, signed_in(request))
            messages.success(request, _("Done. The team goes on from here."))
            return redirect("team", slug, team)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    state = team_of(run)
    if request.GET.get("seen") == str(run.length):
        return HttpResponse(status=204)
    context = {
        "project": run.project,
        "run": run,
        "team": state,
        "experts": [(each, state.status(seat), STATUSES[state.status(seat)]) for seat, each in state.members.items()],
        "document": documents.as_html(documents.text_of(state), demoted=1),
        "caution": documents.caution_for(state),
        "form": form if is_owner and (form.errors or not state.ending) else None,
        "chosen": chosen,
    }
    with in_projects(run.project_id):
        return render(request, "councils/teams/team.html", context, status=400 if form.errors else 200)


@require_safe
def document(request: HttpRequest, slug: str, team: int) -> HttpResponse:
    return documents.download(team_of(access_run(request.user, slug, team)), request.GET.get("kind", "html"))
