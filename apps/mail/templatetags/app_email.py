from typing import Any

from django import template
from django.conf import settings

from apps.accounts.models import User
from apps.mail.consents import has_agreed, may_email
from apps.projects.access import Person
from apps.projects.models import Project

register = template.Library()


@register.inclusion_tag("mail/_link.html")
def email_link(person: Person, project: Project, release_id: int) -> dict[str, Any]:
    """Under a live app. static/hive/devices/email.js reads it."""
    if not may_email(project, release_id):
        return {}
    is_on = settings.HAS_MAIL and isinstance(person, User) and has_agreed(person, project)
    return {"project": project, "has_mail": settings.HAS_MAIL, "is_on": is_on}


@register.inclusion_tag("mail/_no_server.html")
def no_mail_warning(project: Project, release_id: int) -> dict[str, bool]:
    return {"is_missed": not settings.HAS_MAIL and may_email(project, release_id)}
