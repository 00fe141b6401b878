"""How a project's work is dealt, and the decisions that bear on it, each with its reason."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import ProjectEndpoint, ReadersEndpoint, Shape, operation
from apps.api.shapes import Person
from apps.beekeeping.steering import steering_of
from apps.governance.access import PUBLISHED, published_decisions, steered_by
from apps.governance.telling import is_operators, sentence_of
from apps.projects.models import Project


class SteerersEndpoint(ProjectEndpoint):
    who = "The project's owner, and whoever runs the site if it is public."

    def find(self, slug: str) -> Project:
        return get_object_or_404(steered_by(self.request.user), slug=slug)


class SteeredBranch(Shape):
    """A top-level feature."""

    path = s.CharField()
    title = s.CharField()
    passed = s.IntegerField(help_text="Its recent answers that passed, as the draw counts them.")
    failed = s.IntegerField()
    boost = s.IntegerField(help_text="From 1, which is none, to 5.")
    until = s.DateTimeField(allow_null=True, help_text="When the first of its boosts runs out.")


class Steering(Shape):
    turn = s.IntegerField(help_text="Name it in `pause`, `resume`, `boost`, `use_beacon` and `drop_beacon`.")
    is_paused = s.BooleanField()
    branches = SteeredBranch(many=True)
    has_beacon = s.BooleanField(source="source.has_beacon")
    round = s.IntegerField(source="source.round", allow_null=True, help_text="The beacon's, which the next draw uses.")
    awaited = s.IntegerField(source="source.awaited", allow_null=True, help_text="A round that is not in yet.")


class PublishedDecision(Shape):
    kind = s.ChoiceField([kind.value for kind in PUBLISHED])
    what = s.CharField(help_text="For a person.")
    subject = s.CharField(help_text="The hash or name of what was decided on.")
    facts = s.DictField(help_text="As in its registry entry, such as a boost's `feature` and `factor`.")
    reason = s.CharField(allow_null=True, help_text="Null if it was given in private and you are not of the team.")
    by = Person(allow_null=True, help_text="Null for the operator, and for a deleted account.")
    is_operators = s.BooleanField()
    at = s.DateTimeField()


class Steer(ReadersEndpoint):
    @operation(gives=Steering)
    def get(self) -> dict[str, Any]:
        """Read whether work is dealt, each branch's record and boost, and where draws come from."""
        return steering_of(self.project)


class PublishedDecisions(ReadersEndpoint):
    @operation(lists=PublishedDecision)
    def get(self) -> list[dict[str, Any]]:
        """List the decisions that bear on other people's work, the latest first."""
        return [
            {name: getattr(each, name) for name in ("kind", "subject", "facts", "at")}
            | {"what": sentence_of(each), "reason": each.told, "is_operators": is_operators(each)}
            | {"by": None if is_operators(each) else each.by}
            for each in self.page(published_decisions(self.request.user, self.project))
        ]


urls = [
    path("projects/<slug:slug>/steering/", Steer.as_view(), name="api_steering"),
    path("projects/<slug:slug>/steering/decisions/", PublishedDecisions.as_view(), name="api_published_decisions"),
]
