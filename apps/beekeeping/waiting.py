"""What waits for a person: as a page, and as the count that every other page shows."""

from typing import NamedTuple

from django.core.paginator import Paginator
from django.db.models import Count, Max, QuerySet
from django.http import HttpRequest, JsonResponse
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.councils.approvals import asking
from apps.dashboard.standings import catch_up, with_standings
from apps.formats.files import Json
from apps.guards.access import stalls_for
from apps.installation.holding import is_held
from apps.moderation.listings import requested
from apps.moderation.reports import open_reports
from apps.projects.access import Person, owned_by
from apps.projects.models import Membership, Project
from apps.swarm.steps import FOR_THE_OWNER, Next, next_step

_A_PAGE, _OTHERS, _MOST_CAUGHT_UP = 30, 12, 5


class Tile(NamedTuple):
    project: Project
    next: Next


def owners_step(project: Project) -> Next:
    return next_step(project.standing.situation, project, Membership.Role.OWNER)


def _tiles(projects: QuerySet[Project]) -> list[Tile]:
    return [Tile(project, owners_step(project)) for project in with_standings(projects)]


def waiting_for(user: Person) -> QuerySet[Project]:
    return owned_by(user).filter(standing__situation__in=FOR_THE_OWNER)


def operators_queue(user: Person) -> int:
    return requested().count() + open_reports(user).count() if getattr(user, "runs_site", False) else 0


def longest_waiting(user: Person) -> QuerySet[Project]:
    catch_up(owned_by(user), _MOST_CAUGHT_UP)
    return waiting_for(user).select_related("standing").order_by("standing__since", "id")


def index_context(user: Person, page: str) -> Json:
    pages = Paginator(longest_waiting(user), _A_PAGE)
    others = owned_by(user).exclude(standing__situation__in=FOR_THE_OWNER).select_related("standing")
    shown = pages.get_page(page)
    return {
        "page": shown,
        "is_held": is_held(),
        "waiting": _tiles(shown.object_list),  # type: ignore[arg-type]
        "others": _tiles(others.order_by("-changed")[:_OTHERS]),
        "for_operator": operators_queue(user),
        "stalls": stalls_for(user),
        "councils": asking(user)[:_OTHERS],
    }


def tally(user: Person) -> Json:
    """A project that has just changed is left out until it is looked at again, which takes a second."""
    found = waiting_for(user).filter(is_stale=False).aggregate(count=Count("id"), latest=Max("standing__since"))
    count = found["count"] + operators_queue(user) + len(stalls_for(user)) + asking(user).count()
    text = ngettext("%(count)s decision waits for you", "%(count)s decisions wait for you", count) % {"count": count}
    return {"count": count, "text": text, "latest": found["latest"].timestamp() if found["latest"] else 0}


@require_safe
@never_cache
def waiting_now(request: HttpRequest) -> JsonResponse:
    return JsonResponse(tally(request.user))
