from django import template

from apps.dashboard.leaderboard import leaderboard

register = template.Library()

_SHOWN = 10


@register.inclusion_tag("lending/_models.html")
def best_models() -> dict[str, object]:
    return {"scores": leaderboard()[:_SHOWN]}
