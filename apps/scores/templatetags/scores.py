from django import template

from apps.formats.files import Json
from apps.scores.describing import described_project, part_names, score_of
from apps.scores.feedback import Rating

register = template.Library()
register.filter(score_of)
register.simple_tag(described_project, name="evolution_of")


@register.inclusion_tag("scores/_parts.html")
def score_parts(score: Json) -> Json:
    return {"owners": score["owners"], "parts": [(label, score[name]) for name, label in part_names().items()]}


@register.simple_tag
def rating_choices() -> Json:
    return Rating.choices
