from typing import Any

from django import template

from apps.autopilot.models import Autopilot
from apps.councils.access import may_speak
from apps.councils.approvals import approvals_in
from apps.councils.drivers import package_of
from apps.councils.matters import choice_of, is_current
from apps.councils.models import COUNCIL, Line, Run
from apps.councils.piloting import SETBACKS
from apps.councils.runs import council_of
from apps.councils.telling import OFFICERS, status_of
from apps.councils.turns import open_turns
from apps.deliberation.journal import PATCH
from apps.deliberation.memories import lasting
from apps.deliberation.package import Package
from apps.projects.access import Role, part_in
from apps.projects.models import Project
from apps.projects.scope import in_projects

register = template.Library()


@register.filter
def seat_name(seat: str) -> str:
    return str(OFFICERS.get(seat, seat))


def _has_charter(package: Package) -> bool:
    return bool(lasting(package) or package.constitution.permitted_edits)


@register.inclusion_tag("councils/_standing.html", takes_context=True)
def council_next(context: template.Context, run: Run, *, is_named: bool = False) -> dict[str, Any]:
    """How the run ended, or what it waits for, with the buttons that the reader may press."""
    user = context["user"]
    with in_projects(run.project_id):
        return {
            "csrf_token": context.get("csrf_token"),
            "run": run,
            "project": run.project,
            "is_named": is_named,
            "is_teams_page": context.get("is_teams_page"),
            "status": status_of(run),
            "setback": SETBACKS.get(run.trouble) if run.asked else None,
            "is_owner": part_in(user, run.project) == Role.OWNER,
            "turns": list(open_turns(run)[:12]) if may_speak(user, run) else [],
            "approvals": approvals_in(council_of(run)) if run.asked else [],
            "has_charter": run.kind == COUNCIL and _has_charter(package_of(run)),
            "proposals": Line.objects.filter(run=run, body__contains=f'"kind":"{PATCH}"').count(),
            "choice": choice_of(run),
            "is_current": is_current(run),
        }


@register.inclusion_tag("councils/_ask.html", takes_context=True)
def ask_a_council(context: template.Context, project: Project, kind: str, about: int | None = None) -> dict[str, Any]:
    """The council that sits on this matter, or else the form that asks for one."""
    with in_projects(project.id):
        runs = Run.objects.filter(matter__contains=f'"kind":"{kind}"').select_related("project").defer("files")[:20]
        run = next((each for each in runs if each.matter and each.matter["about"] == about and is_current(each)), None)
        has_autopilot = Autopilot.objects.filter(is_on=True).exists()
    shown = {name: context.get(name) for name in ("csrf_token", "user", "request")}
    return shown | {"run": run, "kind": kind, "about": about, "has_autopilot": has_autopilot}
