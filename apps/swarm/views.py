from collections.abc import Callable

from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from apps.cells.models import Answer, Card, Cell
from apps.projects.access import access_work, signed_in
from apps.projects.changes import Refused
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.swarm.answers import correction_for
from apps.swarm.cards import give_back, next_card, take_card
from apps.swarm.forms import NO_SUCH_CARD, AnswerForm, GoalForm, LeaseForm
from apps.swarm.founding import STARTS, TOO_MANY_STARTS, start_project
from apps.swarm.progress import Progress


@require_http_methods(["GET", "POST"])
def create(request: HttpRequest) -> HttpResponse:
    initial = {name: request.session.get(name) for name in GoalForm.base_fields}
    form = GoalForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        if not request.user.is_authenticated:
            # The sentence waits while they sign in.
            request.session.update(form.cleaned_data)
            return redirect_to_login(reverse("create"))
        if STARTS.allows(request):
            for name in form.fields:
                request.session.pop(name, None)
            project = start_project(by=request.user, **form.cleaned_data)
            return redirect("repository" if project.repository else "bee_for", project.slug)
        form.add_error("goal", TOO_MANY_STARTS)
    return render(request, "swarm/create.html", {"form": form})


@require_POST
@login_required
def lease(request: HttpRequest, slug: str) -> HttpResponse:
    """Copying a card takes it. The reply is the line that the page shows about that."""
    project, form, by = access_work(request.user, slug), LeaseForm(request.POST), signed_in(request)
    context: dict[str, object] = {"project": project}
    try:
        if "give_back" in request.POST:
            give_back(project=project, by=by)
        else:
            take_card(card=_card(project, form), by=by, model=form.cleaned_data.get("model", ""))
            context["is_held"] = True
    except Refused as refusal:
        context["refusal"] = refusal
    return render(request, "swarm/_lease.html", context | {"is_shared": _is_shared(project)})


def _card(project: Project, form: LeaseForm) -> Card:
    with in_projects(project.id):
        if form.is_valid() and (card := Card.objects.filter(id=form.cleaned_data["card"]).first()):
            return card
    raise Refused(NO_SUCH_CARD)


def _is_shared(project: Project) -> bool:
    with in_projects(project.id):
        return Membership.objects.exclude(role=Membership.Role.OWNER).exists()


@require_http_methods(["GET", "POST"])
@login_required
def bee(request: HttpRequest, slug: str, submit: Callable[..., Answer]) -> HttpResponse:
    """`apps.identity` gives a `submit_answer` that also takes the signature in the request."""
    project = access_work(request.user, slug)
    form = AnswerForm(request.POST or None, initial={"model": request.session.get("model", "")})
    if form.is_valid():
        try:
            given = {"text": form.cleaned_data["answer"], "model": form.cleaned_data["model"]}
            submit(card=_card(project, form), by=signed_in(request), **given)
        except Refused as refusal:
            form.add_error("answer", str(refusal))
        else:
            request.session["model"] = form.cleaned_data["model"]
            return redirect("bee_for", slug)
    progress = Progress(project, request.user)
    card = None if progress.checking else next_card(project, signed_in(request))
    with in_projects(project.id):
        cells = list(Cell.objects.filter(id__in=card.bases)) if card else []
        last = Answer.objects.filter(by=request.user.pk).select_related("card").order_by("-id").first()
    same_work = last and card and card.bases.items() <= last.card.bases.items()
    if last and same_work and last.status == Answer.Status.UNCHECKED:
        form.initial["answer"] = last.text
    context = {
        "project": project,
        "progress": progress,
        "form": form,
        "card": card,
        "cells": cells,
        "last": last,
        "is_held": any(cell.holder_id == request.user.pk for cell in cells),
        "is_shared": _is_shared(project),
        "correction": correction_for(last) if last and same_work and last.status == Answer.Status.REJECTED else "",
        "repairing": progress.open[Cell.Kind.REPAIR],
    }
    return render(request, "swarm/bee.html", context, status=400 if form.errors else 200)
