"""An owner's decisions. Each is a form that calls one service, for Beekeeping's buttons and for the API."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect

from apps.beekeeping.acts import (
    building,
    charters,
    councils,
    governing,
    guarding,
    planning,
    publishing,
    repositories,
    scoring,
    skills,
    splitting,
    steering,
    tidying,
)
from apps.beekeeping.acts.base import Act
from apps.beekeeping.acts.reusing import UpgradeBee
from apps.projects.access import signed_in
from apps.projects.changes import Refused
from apps.projects.models import Project

ACTS: dict[str, type[Act]] = {
    "approve": planning.Approve,
    "correct": planning.Correct,
    "withdraw": planning.Withdraw,
    "more_examples": planning.MoreExamples,
    "write_example": planning.WriteExample,
    "remove_example": planning.RemoveExample,
    "send_back": building.SendBack,
    "rule": building.Rule,
    "check_again": building.CheckAgain,
    "return_tests": building.ReturnTests,
    "accept_tests": building.AcceptTests,
    "independence": building.SetIndependence,
    "repair_faults": building.RepairFaults,
    "dismiss_faults": building.DismissFaults,
    "insist": publishing.Insist,
    "publish": publishing.Publish,
    "undo": publishing.Undo,
    "redo": publishing.Redo,
    "set_role": governing.SetRole,
    "remove_member": governing.RemoveMember,
    "transfer": governing.Transfer,
    "revoke_invitation": governing.RevokeInvitation,
    "make_public": governing.MakePublic,
    "make_private": governing.MakePrivate,
    "allow_models": governing.AllowModels,
    "delete": governing.Delete,
    "upgrade_bee": UpgradeBee,
    "remove_note": tidying.RemoveNote,
    "forget": tidying.Forget,
    **repositories.ACTS,
    **scoring.ACTS,
    **skills.ACTS,
    **splitting.ACTS,
    **steering.ACTS,
    **guarding.ACTS,
    **councils.ACTS,
    **charters.ACTS,
}


def _said(posted: QueryDict) -> str:
    """The owner's replies to the Scout's questions, and their own words."""
    pairs = zip(posted.getlist("question"), posted.getlist("reply"), strict=False)
    replies = [f"{question} — {reply.strip()}" for question, reply in pairs if reply.strip()]
    return "\n".join([*replies, posted.get("words", "")]).replace("\0", "").strip()


def require_valid(form: forms.Form) -> None:
    if not form.is_valid():
        raise Refused(" ".join(str(error) for errors in form.errors.values() for error in errors))


def respond_to_act(request: HttpRequest, project: Project) -> HttpResponse | None:
    """None if it was refused, so that the page comes back with what they typed."""
    if request.POST.get("act") not in ACTS:
        raise Http404
    act = ACTS[request.POST["act"]](request.POST.dict() | {"words": _said(request.POST)})
    try:
        require_valid(act)
        act.carry_out(project, signed_in(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return None
    messages.success(request, act.done)
    return redirect(act.destination(project))
