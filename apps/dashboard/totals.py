"""The whole site in numbers. Private projects count, and nothing here tells one from another."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, Sum

from apps.accounts.models import User
from apps.cells.models import Answer
from apps.dashboard.workers import held_cells
from apps.guards.access import latest_results
from apps.guards.models import Result
from apps.projects.access import LISTED
from apps.projects.models import Project
from apps.projects.scope import across_projects


@dataclass(frozen=True)
class Totals:
    projects: int
    public: int
    published: int
    """Projects with a live app."""
    cells_done: int
    verified: int
    """Bees that guards have verified."""
    answers: int
    contributors: int
    at_work: int
    """People who hold a card just now."""


def site_totals() -> Totals:
    """From the standings, which follow a change within a second or two unless the site is very busy."""
    counted = Project.objects.filter(is_taken_down=False).aggregate(
        projects=Count("id"),
        public=Count("id", filter=LISTED),
        published=Count("id", filter=Q(standing__is_live=True)),
        cells_done=Sum("standing__done", default=0),
        answers=Sum("standing__answers", default=0),
    )
    with across_projects():
        theirs = Answer.objects.filter(by=OuterRef("id"), project__is_taken_down=False)
        contributors = User.objects.filter(Exists(theirs)).count()
        at_work = held_cells().aggregate(people=Count("worker", distinct=True))["people"]
        verified = latest_results().filter(standing=Result.Standing.VERIFIED, project__is_taken_down=False).count()
    return Totals(**counted, verified=verified, contributors=contributors, at_work=at_work)
