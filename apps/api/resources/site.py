"""The public side of the site, which needs no token."""

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import PublicEndpoint, Shape, operation
from apps.api.shapes import Project, Worker, as_seen_by
from apps.dashboard import totals, workers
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
    path("workers/", Workers.as_view(), name="api_workers"),
]
