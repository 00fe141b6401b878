"""The public side of the site, which needs no token."""

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import PublicEndpoint, Shape, operation
from apps.api.shapes import Project, Worker, as_seen_by
from apps.cells.models import Role
from apps.dashboard import leaderboard, totals, workers
from apps.directory.search import MAX_QUERY_LENGTH, Stage, search
from apps.projects import models
from apps.projects.access import listed
from apps.projects.scope import across_projects

_MOST_WORKERS = 200


class Totals(Shape):
    """Private projects count, and nothing here tells one from another."""

    projects = s.IntegerField()
    public = s.IntegerField()
    published = s.IntegerField(help_text="Projects with a live app.")
    cells_done = s.IntegerField()
    verified = s.IntegerField(help_text="Bees that guards have verified.")
    answers = s.IntegerField()
    contributors = s.IntegerField()
    at_work = s.IntegerField(help_text="People who hold a card just now.")


class Search(Shape):
    q = s.CharField(
        max_length=MAX_QUERY_LENGTH, default="", allow_blank=True, help_text="Words that each must mention."
    )
    stage = s.ChoiceField(Stage.choices, required=False)


class WhichRole(Shape):
    role = s.ChoiceField(Role.choices, required=False, help_text="Count only the answers to this role's cards.")


class Score(Shape):
    name = s.CharField(
        help_text="Self-declared: nobody checks it. Spellings that differ only in case or marks are one."
    )
    answers = s.IntegerField(help_text="How many the gate has judged.")
    accepted = s.IntegerField()
    people = s.IntegerField()
    at_least = s.FloatField(
        help_text="The lower end of Wilson's 95% interval for the share accepted, with 25 at most from one person."
    )


class Models(PublicEndpoint):
    @operation(query=WhichRole, lists=Score, keys=True)
    def get(self, role: str = "") -> list[leaderboard.Score]:
        """See which models' answers pass the gate, the best first.

        It counts those in public projects, among the site's last 20,000 answers, and may be a minute old.
        """
        return self.page(leaderboard.leaderboard(role))


class Site(PublicEndpoint):
    @operation(gives=Totals, keys=True)
    def get(self) -> totals.Totals:
        """Read the site's totals."""
        return totals.site_totals()


class Directory(PublicEndpoint):
    @operation(query=Search, lists=Project, keys=True)
    def get(self, q: str, stage: str = "") -> list[models.Project]:
        """Search the public projects, the last to change first."""
        return as_seen_by(self.request.user, self.page(search(q, stage)))


class Workers(PublicEndpoint):
    @operation(lists=Worker)
    def get(self) -> list[workers.Worker]:
        """See who is at work on public projects.

        It lists the last 200 to have taken a card.
        """
        with across_projects():
            return self.page(workers.workers_on(workers.held_cells().filter(project__in=listed()), _MOST_WORKERS))


urls = [
    path("site/", Site.as_view(), name="api_site"),
    path("directory/", Directory.as_view(), name="api_directory"),
    path("models/", Models.as_view(), name="api_models"),
    path("workers/", Workers.as_view(), name="api_workers"),
]
