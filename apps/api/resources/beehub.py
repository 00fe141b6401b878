"""BeeHub, which needs no token, and the Bees that a project has taken from it."""

from typing import Any

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, PublicEndpoint, Shape, operation
from apps.api.resources.features import Refusal
from apps.api.resources.scores import ItemScore
from apps.api.shapes import Link, ProjectName, sentences
from apps.catalogue.describing import described, described_uses, version_at
from apps.catalogue.models import Item
from apps.catalogue.search import MAX_QUERY_LENGTH, newest, search


class HubSearch(Shape):
    q = s.CharField(max_length=MAX_QUERY_LENGTH, default="", allow_blank=True, help_text="What it should do.")
    kind = s.ChoiceField(Item.Kind.choices, required=False)
    honey = s.CharField(max_length=80, default="", allow_blank=True, help_text="A type that it takes, gives or is.")


class WhichVersion(Shape):
    version = s.IntegerField(min_value=1, max_value=10**9, required=False, help_text="By default, the current one.")


class HubName(Shape):
    project = ProjectName()
    kind = s.ChoiceField(Item.Kind.choices)
    name = s.CharField()
    page = Link(source="get_absolute_url")
    score = ItemScore(allow_null=True)


class HubItem(HubName):
    description = s.CharField()
    takes = s.CharField()
    gives = s.CharField()
    version = s.IntegerField(source="current.number")
    licence = s.CharField(source="current.licence")


class HoneyField(Shape):
    name = s.CharField(help_text="Empty if the type is not a plain group of fields.")
    holds = s.CharField()
    is_required = s.BooleanField()
    description = s.CharField()


class TypeInWords(Shape):
    name = s.CharField()
    description = s.CharField()
    parts = HoneyField(source="fields", many=True)


class Strength(Shape):
    """What the gate measured of a Bee's tests."""

    tests = s.IntegerField()
    hidden = s.IntegerField(help_text="How many of them are kept secret.")
    properties = s.IntegerField(help_text="Rules for every input that are able to fail.")
    mutants = s.IntegerField(help_text="Mistakes planted to test the tests.")
    noticed = s.IntegerField()
    branches = s.IntegerField()
    taken = s.IntegerField(help_text="The branches that some test takes.")
    score = s.FloatField()


class Maker(Shape):
    part = s.CharField()
    skill = s.CharField()
    model = s.CharField(help_text="As the contributor named it.")
    person = s.CharField(help_text="Only for a Bee's code, a Honey's type or a Dance's steps.")


class PastVersion(Shape):
    number = s.IntegerField()
    created = s.DateTimeField()


class HubVersion(Shape):
    item = HubName()
    version = s.IntegerField(source="version.number")
    hash = s.CharField(source="version.digest")
    licence = s.CharField(source="version.licence")
    is_current = s.BooleanField()
    is_listed = s.BooleanField(source="item.is_listed")
    reuse = s.CharField(help_text="What a design calls it, to take it. Empty if it cannot be taken now.")
    description = s.CharField()
    takes = s.CharField()
    gives = s.CharField()
    rules = sentences()
    refusals = Refusal(many=True)
    steps = sentences("A Dance's.")
    calls = HubName(many=True)
    types = TypeInWords(many=True)
    tests = sentences("Those that are not hidden.")
    strength = Strength(allow_null=True)
    makers = Maker(many=True)
    files = s.DictField(child=s.CharField(), help_text="By path. No tests are among them.")
    versions = PastVersion(many=True)
    users = ProjectName(many=True, help_text="The first 20 public projects that reuse it.")
    user_count = s.IntegerField()


class ReusedBee(Shape):
    bee = s.CharField(help_text="Its name in this project.")
    licence = s.CharField()
    came_from = s.CharField(source="source", allow_null=True, help_text="Null once that is no longer in BeeHub.")
    newer = s.IntegerField(source="newer.number", allow_null=True, help_text="A version for the act `upgrade_bee`.")
    earlier = s.IntegerField(source="earlier.number", allow_null=True, help_text="One that it can go back to.")


class Catalogue(PublicEndpoint):
    @operation(query=HubSearch, lists=HubItem)
    def get(self, q: str, honey: str, kind: str = "") -> list[Item]:
        """Search BeeHub.

        With words it lists the 48 best, and without them everything, the newest first.
        """
        return self.page(search(q, kind, honey) if q else newest(kind, honey))


class OneItem(PublicEndpoint):
    @operation(query=WhichVersion, gives=HubVersion)
    def get(self, item_kind: str, item: str, version: int | None = None) -> Any:
        """Read a Bee, Honey or Dance in BeeHub."""
        return described(version_at(self.kwargs["slug"], item_kind, item, version))


class Reused(OwnersEndpoint):
    @operation(lists=ReusedBee)
    def get(self) -> list[Any]:
        """List the Bees from BeeHub that the project uses as they came."""
        return self.page(described_uses())


urls = [
    path("beehub/", Catalogue.as_view(), name="api_beehub"),
    path("beehub/<slug:slug>/<slug:item_kind>/<slug:item>/", OneItem.as_view(), name="api_beehub_item"),
    path("projects/<slug:slug>/reused/", Reused.as_view(), name="api_reused"),
]
