from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from apps.cells.models import Answer, Card, Cell
from apps.projects.access import access_work, projects_of, signed_in
from apps.projects.changes import Refused
from apps.projects.scope import in_projects
from apps.swarm.answers import CORRECTION_OPENING, submit_answer
from apps.swarm.cards import next_card
from apps.swarm.forms import NO_SUCH_CARD, AnswerForm, GoalForm
from apps.swarm.founding import start_project
from apps.swarm.progress import Progress

_LISTED_PROJECTS = 30


@require_http_methods(["GET", "POST"])
def create(request: HttpRequest) -> HttpResponse:
    form = (
        GoalForm(request.POST) if request.method == "POST" else GoalForm(initial={"goal": request.session.get("goal")})
    )
    if form.is_valid():
        if not request.user.is_authenticated:
            # The sentence waits while they sign in.
            request.session["goal"] = form.cleaned_data["goal"]
            return redirect_to_login(reverse("create"))
        request.session.pop("goal", None)
        return redirect("bee_for", start_project(goal=form.cleaned_data["goal"], by=request.user).slug)
    return render(request, "swarm/create.html", {"form": form})


@require_http_methods(["GET", "POST"])
@login_required
def bee(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    if slug is None:
        recent = [Progress(project) for project in projects_of(request.user).filter(is_replay=False)[:_LISTED_PROJECTS]]
        busy = [each for each in recent if each.next.code in ("card", "checking")] or recent
        return redirect("bee_for", busy[0].project.slug) if busy else render(request, "swarm/bee_empty.html")
    project = access_work(request.user, slug)
    form = AnswerForm(request.POST or None, initial={"model": request.session.get("model", "")})
    if form.is_valid():
        with in_projects(project.id):
            answered = Card.objects.filter(id=form.cleaned_data["card"]).first()
        try:
            if answered is None:
                raise Refused(NO_SUCH_CARD)
            submit_answer(
                card=answered, by=signed_in(request), text=form.cleaned_data["answer"], model=form.cleaned_data["model"]
            )
        except Refused as refusal:
            form.add_error("answer", str(refusal))
        else:
            request.session["model"] = form.cleaned_data["model"]
            return redirect("bee_for", slug)
    progress = Progress(project, request.user)
    card = None if progress.checking else next_card(project, signed_in(request))
    with in_projects(project.id):
        last = Answer.objects.filter(by=request.user.pk).select_related("card").order_by("-id").first()
    same_work = last and card and card.bases.items() <= last.card.bases.items()
    if last and same_work and last.status == Answer.Status.UNCHECKED:
        form.initial["answer"] = last.text
    context = {
        "project": project,
        "progress": progress,
        "form": form,
        "card": card,
        "cells": [cell for cell in progress.cells if card and str(cell.id) in card.bases],
        "last": last,
        "correction": _correction(last) if last and same_work and last.status == Answer.Status.REJECTED else "",
        "repairing": any(cell.kind == Cell.Kind.REPAIR and cell.status == Cell.Status.OPEN for cell in progress.cells),
    }
    return render(request, "swarm/bee.html", context, status=400 if form.errors else 200)


def _correction(answer: Answer) -> str:
    """The message to paste back into the same chat."""
    lines = [str(CORRECTION_OPENING), "", *(f"- {problem}" for problem in answer.problems)]
    if answer.ignored:
        lines.append(
            "- " + _("These are not files that the card asks for: %(paths)s.") % {"paths": ", ".join(answer.ignored)}
        )
    closing = _(
        "Every whole file was kept. Send only those that are missing or must change, each whole, in the same form."
    )
    return "\n".join([*lines, "", closing])
