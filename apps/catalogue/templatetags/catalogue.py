from django import template
from django.conf import settings

from apps.catalogue.describing import described_uses
from apps.formats.files import Json
from apps.projects.models import Project
from apps.projects.scope import in_projects

register = template.Library()


@register.simple_tag
def licence() -> str:
    return settings.CATALOGUE_LICENCE


@register.inclusion_tag("catalogue/_reused.html", takes_context=True)
def reused_bees(context: template.RequestContext, project: Project) -> Json:
    """For its owner."""
    with in_projects(project.id):
        return {"uses": described_uses(), "request": context.request}
