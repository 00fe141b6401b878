from django import template
from django.template.context import RequestContext

from apps.autopilot.status import status_of
from apps.formats.files import Json
from apps.projects.models import Project
from apps.swarm.steps import Next

register = template.Library()


@register.inclusion_tag("beekeeping/_autopilot_status.html", takes_context=True)
def autopilot_status(
    context: RequestContext, project: Project, refresh: str = "", step: Next | None = None
) -> dict[str, Json]:
    """`refresh` selects the part of the page to load again whenever the project moves on."""
    request = context.request
    return status_of(project, request.user, step) | {"refresh": refresh, "here": request.get_full_path()}
