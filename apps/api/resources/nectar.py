"""The record of work. Nothing in it can be bought, spent or traded."""

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, PublicEndpoint, Shape, operation
from apps.api.shapes import ProjectName
from apps.nectar import access

_MILLIGRAMS, _MILLIONTHS = "In milligrams.", "In millionths of a share."


class Trophy(Shape):
    code = s.CharField()
    name = s.CharField()
    how = s.CharField(help_text="What earns it.")
    count = s.IntegerField(help_text="How many are held, which may be none.")


class Award(Shape):
    at = s.DateTimeField()
    cause = s.CharField(
        help_text="A kind of cell; `guard`, `trap` or `finding`; or on publication `height`, `bonus` or `owner`."
    )
    sentence = s.CharField()
    amount = s.IntegerField(help_text="In milligrams, before a tenth of public nectar becomes shares.")
    is_public = s.BooleanField(help_text="If not, it stays inside its project.")
    project = ProjectName(allow_null=True, help_text="Null if it is gone, or you may no longer see it.")
    entry = s.IntegerField(allow_null=True, help_text="The entry of the project's registry that caused it.")


class Contributor(Shape):
    """What one person's public work has earned. It cannot be bought, spent or traded."""

    name = s.CharField()
    nectar = s.IntegerField(help_text=_MILLIGRAMS)
    shares = s.IntegerField(help_text=_MILLIONTHS)
    reputation = s.IntegerField(help_text="From 0 to 10,000. It starts at 2,000.")
    trophies = Trophy(many=True)
    recent = Award(many=True, help_text="The last 20 awards.")


class OwnNectar(Contributor):
    """With what you earned in projects that are not listed."""

    inside = s.IntegerField(help_text="Milligrams that stay inside private projects and your own.")


class Leader(Shape):
    name = s.CharField()
    nectar = s.IntegerField(help_text=_MILLIGRAMS)
    shares = s.IntegerField(help_text=_MILLIONTHS)
    projects = s.IntegerField()


class Books(Shape):
    """All work that was public when it was done."""

    nectar_issued = s.IntegerField(help_text=_MILLIGRAMS)
    shares = s.IntegerField(help_text="In millionths. The sum of the next three.")
    contributors = s.IntegerField(help_text=_MILLIONTHS)
    commons = s.IntegerField(help_text=_MILLIONTHS)
    founder = s.IntegerField(help_text=_MILLIONTHS)
    founder_until = s.DateTimeField(help_text="Work after this gives the founder nothing.")
    leaders = Leader(many=True, help_text="The 20 with the most nectar in listed projects.")


class SiteNectar(PublicEndpoint):
    @operation(gives=Books)
    def get(self) -> access.Books:
        """Read the site's nectar and shares, and its top contributors."""
        return access.site_books()


class MyNectar(Endpoint):
    @operation(gives=OwnNectar, keys=True)
    def get(self) -> access.Record:
        """Read your nectar, shares, reputation and trophies."""
        return access.own_record(self.person)


class OneContributor(PublicEndpoint):
    who = "Anyone, if that person has earned nectar in a listed project."

    @operation(gives=Contributor)
    def get(self, name: str) -> access.Record:
        """Read what someone has earned in listed projects."""
        return access.public_record(name)


urls = [
    path("nectar/", SiteNectar.as_view(), name="api_nectar"),
    path("me/nectar/", MyNectar.as_view(), name="api_my_nectar"),
    path("contributors/<str:name>/", OneContributor.as_view(), name="api_contributor"),
]
