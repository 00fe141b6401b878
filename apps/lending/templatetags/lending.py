from django import template
from django.template.context import RequestContext
from django.urls import reverse

from apps.accounts.guests import guest_of
from apps.identity.devices import active_keys
from apps.lending.forms import STRENGTHS, TierForm
from apps.lending.guests import obstacle_to_guests
from apps.lending.wheel import own_wheel
from apps.projects.access import signed_in
from apps.projects.models import Project

register = template.Library()


@register.inclusion_tag("lending/_doors.html", takes_context=True)
def doors(context: RequestContext, project: Project | None, obstacle: str = "") -> dict[str, object]:
    """The three choices. The page needs lending/_head.html."""
    request = context.request
    is_known = request.user.is_authenticated or guest_of(request) is not None
    return {
        "request": request,
        "query": f"?project={project.slug}" if project else "",
        "link": reverse("join", args=[project.slug]) if project else reverse("bee"),
        "is_known": is_known,
        "obstacle": "" if is_known else obstacle or obstacle_to_guests(),
    }


@register.inclusion_tag("lending/_command.html", takes_context=True)
def command_door(context: RequestContext, link: str, code: str = "") -> dict[str, object]:
    """It names the site's wheel, since an index would give someone else's package. The page needs lending.css."""
    request, wheel = context["request"], own_wheel()
    source, target = map(request.build_absolute_uri, [reverse("wheel", args=[wheel.digest, wheel.name]), link])
    words = ["uvx", "--from", source, "waggle", "join", f"{target}#{code}" if code else target]
    if request.user.is_authenticated and not request.user.is_guest and not code:
        words.append("--account")
    # Double quotes are the only ones that Windows knows too.
    command = " ".join(f'"{word}"' if set(word) & set("#[") else word for word in words)
    return {"command": command, "is_invited": bool(code), "project_link": link.startswith("/join/") and target}


@register.inclusion_tag("lending/_tier.html", takes_context=True)
def tier_choice(context: RequestContext, is_open: bool = False) -> dict[str, object]:
    tier = context.request.session.get("tier")
    field = TierForm(initial={"tier": "" if tier is None else tier})["tier"]
    return {"field": field, "chosen": "" if tier is None else STRENGTHS[tier], "is_open": is_open}


@register.inclusion_tag("lending/_device.html", takes_context=True)
def device(context: RequestContext) -> dict[str, object]:
    """What a script needs to find this person's key and sealed verdicts."""
    person = signed_in(context.request)
    return {
        "person": person,
        "keys": active_keys(person).values_list("id", flat=True),
        "seat": reverse("api_seat", args=["TOKEN"]),
    }
