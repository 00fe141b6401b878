"""“I have an AI chat”. Only a press draws a card, so nobody is dealt one that they have walked away from."""

from datetime import timedelta
from http import HTTPStatus

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.guests import admits_guests
from apps.accounts.models import User
from apps.cells.models import Card
from apps.cells.models import Role as CardRole
from apps.dispatch.claims import NoWork, claim
from apps.dispatch.reasons import no_work
from apps.hives.views import engine_urls
from apps.identity.views import hand_in
from apps.lending.desks import Desk, card_of, desk_of
from apps.lending.forms import TierForm, TrialForm
from apps.lending.records import nectar_of
from apps.lending.trials import TRIALS, Trial, try_reply
from apps.lending.views.doors import door
from apps.projects.access import signed_in
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.swarm.cards import give_back, take_card
from apps.swarm.forms import NO_SUCH_CARD, AnswerForm, LeaseForm
from config.addresses import network_of

# The session holds whose desk it is with the ids of its card and answer, and for one page, why there was no card.
_DESK, _NO_WORK = "desk", "no_work"


def _desk(request: HttpRequest, person: User) -> Desk | None:
    whose, card, answer = request.session.get(_DESK, (None, 0, None))
    return desk_of(person, card, answer) if whose == person.pk else None


def _card(person: User, form: LeaseForm) -> Card:
    if form.is_valid() and (card := card_of(person, form.cleaned_data["card"])):
        return card
    raise Refused(NO_SUCH_CARD)


@door
def chat(request: HttpRequest, person: User, project: Project | None) -> HttpResponse:
    form = AnswerForm(initial={"model": request.session.get("model", "")})
    if request.method == "GET":
        return _page(request, person, project, form)
    if "start" in request.POST:
        _draw(request, person, project)
    elif "lease" in request.POST:
        _change_lease(request, person)
    elif not _answer(request, person, form := AnswerForm(request.POST)):
        return _page(request, person, project, form)
    return redirect(request.get_full_path())


def _draw(request: HttpRequest, person: User, project: Project | None) -> None:
    if "tier" in request.POST and (chosen := TierForm(request.POST)).is_valid():
        request.session["tier"] = chosen.cleaned_data["tier"]
    desk = _desk(request, person)
    # A claim would bring the same card, but without the verdict on their answer.
    if desk and project in (None, desk.project) and (desk.is_checking or (desk.card and desk.seconds_left)):
        return
    work = claim(
        by=person,
        network=network_of(request.META.get("REMOTE_ADDR", "")),
        project=project,
        roles=CardRole.values,
        tier=request.session.get("tier"),
        model=request.session.get("model", ""),
    )
    if isinstance(work, NoWork):
        request.session.pop(_DESK, None)
        request.session[_NO_WORK] = (work.code, work.retry_after)
    else:
        request.session[_DESK] = (person.pk, work.id, None)


def _change_lease(request: HttpRequest, person: User) -> None:
    try:
        card = _card(person, LeaseForm(request.POST))
        if request.POST["lease"] == "renew":
            take_card(card=card, by=person)
        else:
            give_back(project=card.project, by=person)
            request.session.pop(_DESK, None)
            messages.success(request, _("You gave the card back. Someone else can take it now."))
    except Refused as refusal:
        messages.error(request, str(refusal))


def _answer(request: HttpRequest, person: User, form: AnswerForm) -> bool:
    if not form.is_valid():
        return False
    text, model = form.cleaned_data["answer"], form.cleaned_data["model"]
    try:
        answer = hand_in(request, card=_card(person, form), by=person, text=text, model=model)
    except Refused as refusal:
        form.add_error("answer", str(refusal))
        return False
    request.session.update({"model": model, _DESK: (person.pk, answer.card_id, answer.id)})
    return True


def _page(request: HttpRequest, person: User, project: Project | None, form: AnswerForm) -> HttpResponse:
    desk, why = _desk(request, person), request.session.pop(_NO_WORK, None)
    reason = no_work(*why) if why else None
    if desk and desk.answer and desk.answer.status == desk.answer.Status.UNCHECKED:
        form.initial["answer"] = desk.answer.text
    context = {
        "project": project,
        "desk": desk,
        "form": form,
        "reason": reason,
        "again": reason and timezone.now() + timedelta(seconds=reason.retry_after + 1),
        "engine": engine_urls(),
        "nectar": nectar_of(person),
    }
    return render(request, "lending/chat.html", context, status=400 if form.errors else 200)


@require_POST
@admits_guests
@login_required
def trial(request: HttpRequest) -> HttpResponse:
    """For static/lending/trial.js."""
    if not TRIALS.allows(request):
        return HttpResponse(status=HTTPStatus.TOO_MANY_REQUESTS)
    person, form = signed_in(request), TrialForm(request.POST)
    try:
        card, given = _card(person, form), form.cleaned_data
        text, earlier = given["answer"], given["earlier"] or ""
        tried = try_reply(card=card, by=person, text=text, earlier=earlier, failures=given["failures"])
    except Refused:
        # Handing it in will show why, and costs nothing.
        tried = Trial(request.POST.get("answer", ""))
    return JsonResponse({"text": tried.text, "correction": tried.correction, "jobs": tried.jobs})
