from django import template
from django.template.context import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from apps.accounts.models import User
from apps.identity.devices import active_keys
from apps.identity.modules import IMPORT_MAP
from apps.projects.access import signed_in
from apps.projects.models import Project

register = template.Library()


@register.simple_tag
def import_map() -> SafeString:
    """For a view that `allows_import_map`."""
    return format_html('<script type="importmap">{}</script>', mark_safe(IMPORT_MAP))


@register.filter
def has_keys(person: User) -> bool:
    return active_keys(person).exists()


@register.inclusion_tag("identity/_signing.html", takes_context=True)
def answer_signing(context: RequestContext, project: Project) -> dict[str, object]:
    """Goes inside the form that hands in an answer. Someone with no devices is shown nothing."""
    keys = active_keys(signed_in(context.request)).values_list("id", flat=True)
    return {"project": project, "keys": keys, "here": context.request.path}
