from django import template

from apps.beekeeping.waiting import tally

register = template.Library()
register.simple_tag(tally, name="waiting_for")
