"""The pages on which people start a council, answer its turns, and read what it has cost."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.councils.access import access_run, may_speak, runs_for
from apps.councils.costs import spent_on
from apps.councils.forms import ReplyForm, StartForm, WordsForm
from apps.councils.models import Exchange, Run, Turn
from apps.councils.runs import council_of, tell_run
from apps.councils.telling import outcome_of, status_of
from apps.councils.turns import card_of, open_turns, reply_to
from apps.deliberation.council import NotWanted
from apps.deliberation.folders import shipped, shipped_names
from apps.projects.access import Role, access_project, part_in, require_owner, signed_in
from apps.projects.changes import Refused
from apps.projects.scope import in_projects


@require_http_methods(["GET", "POST"])
def councils_page(request: HttpRequest, slug: str) -> HttpResponse:
    project, form = access_project(request.user, slug), StartForm(label_suffix="")
    if request.method == "POST":
        require_owner(request.user, project)
        form = StartForm(request.POST, request.FILES, label_suffix="")
        try:
            if form.is_valid():
                return redirect(form.start(project, signed_in(request)))
        except Refused as refusal:
            form.add_error(None, str(refusal))
    page = Paginator(runs_for(request.user, project).defer("files"), 20).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "runs": [(run, status_of(run)) for run in page]}
    if part_in(request.user, project) == Role.OWNER:
        context |= {"form": form, "packages": [shipped(name) for name in shipped_names()]}
    return render(request, "councils/councils.html", context, status=400 if form.errors else 200)


def _onwards(run: Run) -> HttpResponse:
    following = open_turns(run).first() if run.filler == Run.Filler.CARDS or run.trouble else None
    return redirect("council_turn", run.project.slug, run.id, following.id) if following else redirect(run)


@login_required
@require_http_methods(["GET", "POST"])
def turn_page(request: HttpRequest, slug: str, council: int, turn: int) -> HttpResponse:
    run, is_for_all = access_run(request.user, slug, council), "is_for_all" in request.POST
    form = (WordsForm if is_for_all else ReplyForm)(request.POST or None)
    if not may_speak(request.user, run):
        raise Http404
    with in_projects(run.project_id):
        found = get_object_or_404(Turn, run=run, id=turn)
        try:
            if form.is_valid() and is_for_all:
                tell_run(run=run, by=signed_in(request), **form.cleaned_data)
                messages.success(request, _("The seats will read that from their next round on."))
                return redirect(run)
            if form.is_valid():
                reply_to(run=run, turn=found, by=signed_in(request), **form.cleaned_data)
                messages.success(request, _("The seat “%(seat)s” has spoken.") % {"seat": found.seat})
                return _onwards(run)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        state = council_of(run)
        try:
            card = card_of(run, found, state)
        except NotWanted:
            card = ""
    context = {"project": run.project, "run": run, "turn": found, "card": card, "form": form}
    return render(request, "councils/turn.html", context, status=400 if form.errors else 200)


@require_safe
def calls_page(request: HttpRequest, slug: str, council: int) -> HttpResponse:
    run = access_run(request.user, slug, council)
    require_owner(request.user, run.project)
    with in_projects(run.project_id):
        exchanges = Exchange.objects.filter(run=run).select_related("turn", "by")
        page = Paginator(exchanges, 20).get_page(request.GET.get("page"))
        calls = [(each, outcome_of(each)) for each in page]
    context = {"project": run.project, "run": run, "page": page, "calls": calls, "spent": spent_on(run)}
    return render(request, "councils/calls.html", context)
