"""`{{ line|translated }}` shows what the gate stored in its reader's language."""

from django import template
from django.template.defaultfilters import stringfilter

from apps.wording.stored import translated

register = template.Library()
register.filter("translated", stringfilter(translated))
