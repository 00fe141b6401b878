"""The operator's page: projects that ask to be public, reports, and takedowns."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from apps.accounts.models import User
from apps.beekeeping.acts import require_valid
from apps.beekeeping.acts.base import words
from apps.governance.decisions import with_turns
from apps.moderation import listings
from apps.moderation.reports import dismiss_report, open_reports
from apps.projects.access import require_operator, signed_in
from apps.projects.changes import Refused
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects
from apps.skills.library import added

_SHOWN = 25
_DONE = {
    "agree": _("The project is public."),
    "refuse": _("The project stays private, and its owner can read why."),
    "take_down": _("The project is down, and its owner can read why."),
    "put_back": _("The project is back."),
    "dismiss": _("The report is closed."),
}


class Ruling(forms.Form):
    act = forms.ChoiceField(choices=[(name, name) for name in _DONE])
    project = forms.CharField(max_length=500, required=False)
    report = forms.IntegerField(min_value=1, max_value=2**62, required=False)
    turn = forms.IntegerField(min_value=0, required=False)
    reason = words()

    def _project(self) -> Project:
        """From its slug, or from any link to it or to its app."""
        typed = self.cleaned_data["project"]
        try:
            parts = urlsplit(typed).path.strip("/").split("/")
        except ValueError:
            parts = [typed]
        if project := Project.objects.filter(slug=parts[1] if len(parts) > 1 else parts[0]).first():
            return project
        raise Refused(gettext("No project has that address. Paste a link to it, or to its app."))

    def carry_out(self, by: User) -> None:
        reason = self.cleaned_data["reason"]
        match act := self.cleaned_data["act"]:
            case "agree" | "refuse":
                project, turn = self._project(), self.cleaned_data["turn"]
                listings.answer_request(project=project, by=by, agreed=act == "agree", reason=reason, turn=turn)
            case "take_down":
                listings.take_down(project=self._project(), by=by, reason=reason)
            case "put_back":
                listings.put_back(project=self._project(), by=by, reason=reason)
            case "dismiss":
                dismiss_report(by=by, report=self.cleaned_data["report"] or 0)


def with_owners(projects: QuerySet[Project]) -> QuerySet[Project]:
    with across_projects():
        owners = Membership.objects.filter(project=OuterRef("id"), role=Membership.Role.OWNER)
    return projects.annotate(owner=Subquery(owners.values("user__username"))).select_related("standing")


@require_http_methods(["GET", "POST"])
def operators_page(request: HttpRequest) -> HttpResponse:
    require_operator(request.user)
    if request.method == "POST":
        try:
            require_valid(ruling := Ruling(request.POST))
            ruling.carry_out(signed_in(request))
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, _DONE[ruling.cleaned_data["act"]])
            return redirect(request.path)
    context = {
        "title": _("This site"),
        "reports": open_reports(request.user)[:_SHOWN],
        "requests": with_turns(with_owners(listings.requested())).order_by("created")[:_SHOWN],
        "down": with_owners(Project.objects.filter(is_taken_down=True)).order_by("-changed")[:_SHOWN],
        "shown": _SHOWN,
        "skills": [*added().skills.values()],
        "skill_faults": added().faults,
    }
    return render(request, "beekeeping/site.html", context, status=400 if request.method == "POST" else 200)
