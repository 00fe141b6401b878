"""A big goal is a tree of features, each named by a path such as `2.1`. A library is a project with no screen."""

from django.http import Http404, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, ReadersEndpoint, Shape, operation
from apps.api.resources.releases import Opinion, Release
from apps.api.shapes import sentences
from apps.beekeeping.splitting import owners_view_of, proposals
from apps.cells.models import Cell
from apps.formats.files import Json
from apps.goals import describing, models
from apps.goals.folders import download_of
from apps.goals.publishing import published_release
from apps.goals.tree import feature_at
from apps.hives import models as hives
from apps.hives.programs import compiled


class Feature(Shape):
    path = s.CharField(source="feature.path", help_text="Empty for the whole goal.")
    title = s.CharField(source="feature.title")
    goal = s.CharField(source="feature.goal")
    state = s.ChoiceField(models.Feature.State.choices, source="feature.state")
    leaves = s.IntegerField(help_text="How many unsplit features are in it. One that is unsplit counts itself.")
    done = s.IntegerField(help_text="How many of those are finished.")


class FeatureExample(Shape):
    name = s.CharField()
    title = s.CharField()
    bee = s.CharField(help_text="In a library, the Bee that it calls.")
    steps = sentences()


class FeaturesBee(Shape):
    name = s.CharField()
    description = s.CharField()
    status = s.ChoiceField(Cell.Status.choices)


class SplitDecision(Shape):
    kind = s.CharField(help_text="`split.approved`, `split.refused` or `split.undone`.")
    at = s.DateTimeField()
    hash = s.CharField(source="subject")
    reason = s.CharField(source="told", allow_null=True, help_text="One that was given in private is for the team.")


class WholeFeature(Feature):
    hash = s.CharField(help_text="What the acts on its split take.")
    examples = FeatureExample(many=True, help_text="Those of a feature that is split are with its parts.")
    bees = FeaturesBee(many=True)
    decisions = SplitDecision(many=True, help_text="The owner's last ten, the newest first.")


class WhichFeature(Shape):
    at = s.CharField(required=False, allow_blank=True, help_text="Its path. Left out, the whole goal.")


class ProposedFeature(Shape):
    title = s.CharField()
    goal = s.CharField()
    small = s.BooleanField(help_text="Whether it is built as it is. Otherwise a Scout may split it again.")
    examples = FeatureExample(many=True)


class Split(Shape):
    feature = s.CharField(source="feature.path")
    hash = s.CharField()
    name = s.CharField(help_text="For the whole goal, what the project will be called.")
    summary = s.CharField()
    features = ProposedFeature(many=True, source="parts")
    examples = FeatureExample(many=True, help_text="Those of a library that is too small to split.")


class Undoing(Shape):
    features = s.IntegerField(help_text="Features that would go.")
    in_hand = s.IntegerField(help_text="Cells that someone is working on.")
    bees = s.IntegerField(help_text="Finished Bees, which are set aside for the new features.")


class FeatureChoices(Shape):
    hash = s.CharField()
    undoing = Undoing(allow_null=True, help_text="What `undo_split` would do, if it applies.")
    can_remove_calls = s.BooleanField(help_text="Whether `remove_call` applies.")
    review = Opinion(allow_null=True, help_text="Of a library's finished feature.")


class Refusal(Shape):
    code = s.CharField()
    when = s.CharField()


class HoneyType(Shape):
    name = s.CharField()
    schema = s.DictField()


class LibraryBee(Shape):
    name = s.CharField()
    description = s.CharField()
    input = s.CharField()
    output = s.CharField()
    rules = sentences()
    refusals = Refusal(many=True, source="errors")
    types = HoneyType(many=True)
    calls = FeatureExample(many=True)


def _found(at: str) -> models.Feature:
    if feature := feature_at(at):
        return feature
    raise Http404


def _published() -> hives.Release:
    if release := published_release():
        return release
    raise Http404


class Features(ReadersEndpoint):
    @operation(lists=Feature)
    def get(self) -> list[Json]:
        """List the features, each before its parts.

        An app that has not been split has none.
        """
        return describing.with_progress(describing.features_at(self.page(describing.in_order())))


class OneFeature(ReadersEndpoint):
    @operation(query=WhichFeature, gives=WholeFeature)
    def get(self, at: str = "") -> Json:
        """Read a feature, with its examples and its Bees."""
        return describing.described_feature(_found(at), self.request.user)


class Choices(OwnersEndpoint):
    @operation(query=WhichFeature, gives=FeatureChoices)
    def get(self, at: str = "") -> Json:
        """See what you can do about a feature."""
        seen = owners_view_of(_found(at), self.project, self.person)
        return seen | {"review": next((each["review"] for each in seen["reviews"]), None)}


class Splits(OwnersEndpoint):
    @operation(lists=Split)
    def get(self) -> list[Json]:
        """List the splits that wait for you to approve or refuse them."""
        return [describing.described_proposal(each) for each in self.page(proposals())]


class Library(ReadersEndpoint):
    @operation(gives=Release)
    def get(self) -> hives.Release:
        """See which release of a library is published."""
        return _published()


class Bees(ReadersEndpoint):
    @operation(lists=LibraryBee)
    def get(self) -> list[Json]:
        """List what a published library offers."""
        app = compiled(self.project.id, _published().id).app
        return [describing.described_bee(app, name) for name in self.page(list(app.contracts))]


class Download(ReadersEndpoint):
    @operation(also={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self) -> HttpResponse:
        """Download a published library, as a folder that `waggle check` reads."""
        return download_of(_published(), self.project)


urls = [
    path("projects/<slug:slug>/features/", Features.as_view(), name="api_features"),
    path("projects/<slug:slug>/feature/", OneFeature.as_view(), name="api_feature"),
    path("projects/<slug:slug>/feature/choices/", Choices.as_view(), name="api_feature_choices"),
    path("projects/<slug:slug>/splits/", Splits.as_view(), name="api_splits"),
    path("projects/<slug:slug>/library/", Library.as_view(), name="api_library"),
    path("projects/<slug:slug>/library/bees/", Bees.as_view(), name="api_library_bees"),
    path("projects/<slug:slug>/library/download/", Download.as_view(), name="api_library_download"),
]
