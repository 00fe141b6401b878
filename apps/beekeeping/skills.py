"""The page on which an owner reads, uploads, tries and adopts Skills."""

from collections import Counter
from typing import NamedTuple
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from apps.accounts.models import User
from apps.beekeeping.acts import require_valid, respond_to_act
from apps.beekeeping.acts.base import words
from apps.cells.models import Part, Role
from apps.formats.differences import Line, marked
from apps.projects.access import owned_by, signed_in
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.skills.access import skills_here
from apps.skills.documents import FILE, Skill
from apps.skills.models import SkillVersion
from apps.skills.provenance import mentions
from apps.skills.uploads import MOST_UPLOAD_BYTES
from apps.swarm.equipping import roles_carrying
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress
from apps.training.gaps import open_gaps
from apps.training.models import Case
from apps.training.versions import UNDECIDED, upload_skill

State = SkillVersion.State

_UPLOADED: dict[str, object] = {
    State.IN_USE: _("The Skill is added."),
    State.ON_TRIAL: _("The new version is on trial. Nothing changes until it has passed and you have adopted it."),
    State.OFFERED: _("The new version is here. Read what differs, and then adopt or decline it."),
}


class InUse(NamedTuple):
    skill: Skill
    roles: list[Role]
    """Those whose cards it suits in this project."""
    files: int
    """How many of the project's files were written with this version."""
    version_id: int | None


class Undecided(NamedTuple):
    version: SkillVersion
    replaces: Skill | None
    lines: list[Line]
    cases: list[Case]


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="A SKILL.md, or a zip of the folder that holds one.",
        error_messages={
            "required": _("Choose a SKILL.md, or a zip that holds one, first."),
            "empty": _("This file is empty. Save the Skill again, and choose it once more."),
        },
    )
    reason = words()

    def carry_out(self, project: Project, by: User) -> tuple[SkillVersion, str]:
        """Also returns what the owner is told."""
        content, reason = self.cleaned_data["file"].read(MOST_UPLOAD_BYTES + 1), self.cleaned_data["reason"]
        with changing(project):
            version, left_out = upload_skill(project=project, by=by, content=content, reason=reason)
            advance(project)
        others = ngettext(
            "A card carries only SKILL.md, so %(count)s other file was left out.",
            "A card carries only SKILL.md, so %(count)s other files were left out.",
            left_out,
        )
        told = [
            str(_UPLOADED[version.state]),
            version.skill.shortening,
            others % {"count": left_out} if left_out else "",
        ]
        return version, " ".join(filter(None, told))


def in_use(project: Project) -> list[InUse]:
    """The project's own first, and then those that its cards carry."""
    skills, written = skills_here(), Counter[str]()
    for named, count in Part.objects.values_list("artifact__skill").annotate(Count("id")).order_by():
        written.update(dict.fromkeys(map(str, mentions(named)), count))
    roles = roles_carrying(project, skills)
    ids = dict(SkillVersion.objects.filter(state=State.IN_USE).values_list("name", "id"))
    found = [InUse(skill, roles[name], written[str(skill)], ids.get(name)) for name, skill in skills.items()]
    return sorted(found, key=lambda each: (not each.skill.is_own, not each.roles, each.skill.is_craft))


def _compared(version: SkillVersion, present: Skill | None) -> Undecided:
    lines = marked(present.text.splitlines(), version.text.splitlines()) if present else []
    changed = [line for line in lines if line.mark != "kept" and line.text.strip()]
    cases = Case.objects.filter(version=version).select_related("cell").defer("files")
    return Undecided(version, present, changed, list(cases))


@require_http_methods(["GET", "POST"])
def skills_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    if request.method == "POST":
        respond = _respond_to_upload if request.POST.get("act") == "upload" else respond_to_act
        if response := respond(request, project):
            return response
    used = in_use(project)
    present = {each.skill.name: each.skill for each in used}
    versions = list(SkillVersion.objects.exclude(state=State.IN_USE).select_related("by").order_by("-id"))
    undecided = [each for each in versions if each.state in UNDECIDED]
    context = {
        "title": gettext("Skills"),
        "project": project,
        "progress": Progress(project),
        "gaps": list(open_gaps().items()),
        "undecided": [_compared(each, present.get(each.name)) for each in undecided],
        "own": [each for each in used if each.skill.is_own],
        "carried": [each for each in used if each.roles and not each.skill.is_own],
        "others": [each for each in used if not each.roles and not each.skill.is_own],
        "earlier": [each for each in versions if each not in undecided],
    }
    return render(request, "beekeeping/skills.html", context, status=400 if request.method == "POST" else 200)


def _respond_to_upload(request: HttpRequest, project: Project) -> HttpResponse | None:
    try:
        require_valid(form := UploadForm(request.POST, request.FILES))
        _version, told = form.carry_out(project, signed_in(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return None
    messages.success(request, told)
    return redirect(request.path)


@require_safe
def download_skill(request: HttpRequest, project_id: UUID, skill: str) -> HttpResponse:
    """The version in use, or the project's own that `version` names."""
    get_object_or_404(owned_by(request.user), id=project_id)
    if version := request.GET.get("version"):
        found = {each.version: each.skill for each in SkillVersion.objects.filter(name=skill)}.get(version)
    else:
        found = skills_here().get(skill)
    if found is None:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, FILE)}
    return HttpResponse(found.text, content_type="text/markdown; charset=utf-8", headers=headers)


urls = [
    path("skills/", skills_page, name="skills"),
    path("skills/<slug:skill>/", download_skill, name="skill_download"),
]
