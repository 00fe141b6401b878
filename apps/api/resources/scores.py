"""The scores of the site's Skills, and what scores have led to in a project."""

from typing import Any

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, PublicEndpoint, Shape, operation
from apps.api.shapes import Link
from apps.scores.describing import described_project, described_skills, score_of
from apps.scores.feedback import Rating
from apps.scores.models import Evolution
from apps.swarm.progress import Progress


class HubScore(Shape):
    """Each is from 0 to 100, and 50 while nothing is known."""

    total = s.IntegerField()
    correct = s.IntegerField()
    goal = s.IntegerField()
    efficient = s.IntegerField()
    reused = s.IntegerField()
    feedback = s.IntegerField()
    owners = s.IntegerField(help_text="How many owners of public projects it rests on, beside its makers.")


class ItemScore(HubScore):
    """Null for a Honey."""

    def get_attribute(self, instance: Any) -> Any:
        return score_of(instance)


class ScoredSkill(Shape):
    name = s.CharField()
    version = s.CharField()
    description = s.CharField()
    is_craft = s.BooleanField()
    is_listed = s.BooleanField()
    score = HubScore()


class DueVersion(Shape):
    part = s.CharField(help_text="A Bee's or a Dance's name.")
    reason = s.ChoiceField(Evolution.Reason.values)
    why = s.CharField()


class BetterVersion(DueVersion):
    can_stop = s.BooleanField(help_text="With the act `stop_evolution`.")


class Upgrade(Shape):
    bee = s.CharField()
    version = s.IntegerField(help_text="For the act `upgrade_bee` or `decline_upgrade`.")
    why = s.CharField()
    page = Link()


class Evolving(Shape):
    rating = s.ChoiceField(Rating.values, allow_blank=True, help_text="The owner's answer, from the act `rate`.")
    due = DueVersion(allow_null=True, help_text="For the act `begin_evolution` or `decline_evolution`.")
    evolution = BetterVersion(allow_null=True)
    upgrades = Upgrade(many=True)


class ScoredSkills(PublicEndpoint):
    @operation(lists=ScoredSkill)
    def get(self) -> list[Any]:
        """List the site's Skills with their scores, the best first."""
        return self.page(described_skills())


class ProjectEvolution(OwnersEndpoint):
    @operation(gives=Evolving)
    def get(self) -> Any:
        """See your feedback, the better version that is due or being made, and the upgrades that wait for you."""
        return described_project(self.project, Progress(self.project).due)


urls = [
    path("beehub/skills/", ScoredSkills.as_view(), name="api_beehub_skills"),
    path("projects/<slug:slug>/evolution/", ProjectEvolution.as_view(), name="api_evolution"),
]
