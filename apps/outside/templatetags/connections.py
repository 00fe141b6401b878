from typing import Any

from django import template

from apps.outside.connections import Standing, standings
from apps.projects.models import Project
from apps.projects.scope import in_projects

register = template.Library()


@register.simple_tag
def connections_of(project: Project) -> list[Standing]:
    with in_projects(project.id):
        return standings(project)


@register.inclusion_tag("outside/_missing_keys.html")
def missing_keys(project: Project, found: list[Standing]) -> dict[str, Any]:
    return {"project": project, "missing": [each.label for each in found if each.needs_key]}
