"""A work is a verified repository cell or a published release. `waggle bridge` commits each, and signs a receipt."""

from typing import Any

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, ProjectEndpoint, ReadersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.shapes import Person
from apps.audit import works
from apps.identity.site import site_of
from apps.receipts import access, models
from apps.receipts.bylines import BylineForm, byline_of, set_byline
from apps.receipts.taking import take_receipt

_HASH = r"^(?:[0-9a-f]{40}|[0-9a-f]{64})$"
_NAME = r"^[^\x00-\x1f\x7f]+$"


def _optional(pattern: str, longest: int, about: str) -> s.RegexField:
    return s.RegexField(pattern, max_length=longest, allow_blank=True, default="", help_text=about)


class Said(Shape):
    work = s.IntegerField(min_value=1, max_value=2**31 - 1, help_text="The number of its registry entry.")
    commit = s.RegexField(_HASH)
    # A serializer's class keeps no field as an attribute, so this does not hide its own `parent`.
    parent = s.RegexField(_HASH)  # type: ignore[assignment]
    blobs = s.RegexField("^[0-9a-f]{64}$", help_text="A hash of the git blob at each of the work's paths.")
    branch = s.RegexField(_NAME, max_length=200)
    base = s.RegexField(_NAME, max_length=200, help_text="The branch that it is to be merged into.")
    folder = _optional(_NAME, 200, "Where a release's files are.")
    pull = _optional(works.PULL, 300, "The pull request's address.")
    merge = _optional(_HASH, 64, "The commit of `base` that first holds the work.")
    replaces = _optional(_HASH, 64, "The commit of this work's present receipt, to give that up.")


class NewReceipt(Said):
    signature = s.CharField(max_length=5000, help_text="Of the other fields, by one of your devices.")


class Receipt(Said):
    by = Person(allow_null=True)
    at = s.DateTimeField()


class WorkToCommit(Shape):
    number = s.IntegerField(source="work.number", help_text="Of its registry entry.")
    entry_kind = s.CharField(source="work.kind", help_text="`repository.verified` or `release.live`.")
    facts = s.DictField(source="work.facts", help_text="That entry's body.")
    receipt = Receipt(allow_null=True)


class Bridging(Shape):
    project = s.UUIDField(help_text="What a receipt's signature names.")
    base = s.CharField(help_text="The base branch, if the project is on a repository.")
    works = WorkToCommit(many=True)


class CoAuthor(Shape):
    name = s.CharField()
    address = s.CharField(help_text="Empty unless they have chosen one for commits.")


class WorkContents(Shape):
    files = s.DictField(child=s.CharField())
    authors = CoAuthor(many=True)
    models = s.ListField(child=s.CharField())


Byline = shape_of("Byline", BylineForm.base_fields)


class BridgesEndpoint(ProjectEndpoint):
    who = "The project's owner and members. Releases are only the owner's."
    within = access.bridged_by


class Commits(ReadersEndpoint):
    @operation(lists=WorkToCommit)
    def get(self) -> list[access.Listed]:
        """List the works and their receipts, the latest first."""
        return self.page(access.with_receipts(access.works_of(self.project))[::-1])


class Bridge(BridgesEndpoint):
    @operation(gives=Bridging, keys=True)
    def get(self) -> dict[str, object]:
        """See the works that you may commit, in order."""
        listed = access.with_receipts(access.works_for(self.person, self.project))
        return {"project": self.project.id, "base": self.project.base_branch, "works": listed}

    @operation(body=NewReceipt, gives=Receipt, keys=True)
    def post(self, signature: str, **said: Any) -> models.Receipt:
        """Hand in a receipt.

        The site works out `blobs` again from the verified files. Send it again to add a pull request or a merge.
        """
        receipt, site = works.Receipt(**said), site_of(self.request)
        return take_receipt(project=self.project, by=self.person, receipt=receipt, signature=signature, site=site)


class OneWork(BridgesEndpoint):
    @operation(gives=WorkContents, keys=True)
    def get(self, work: int) -> access.Contents:
        """Read a work's files, and whom its commit names.

        A release is refused while its hidden tests may still judge a Builder.
        """
        return access.contents_of(self.project, access.access_work(self.person, self.project, work))


class OwnByline(Endpoint):
    @operation(gives=Byline)
    def get(self) -> dict[str, str]:
        """See how commits name you."""
        return {"text": byline_of(self.person)}

    @operation(body=Byline, gives=Byline)
    def put(self, **given: Any) -> dict[str, str]:
        """Choose how commits name you. Whoever can read the repository sees it."""
        chosen = valid(BylineForm(given)).cleaned_data
        set_byline(self.person, **chosen)
        return chosen


urls = [
    path("projects/<slug:slug>/commits/", Commits.as_view(), name="api_commits"),
    path("projects/<slug:slug>/bridge/", Bridge.as_view(), name="api_bridge"),
    path("projects/<slug:slug>/bridge/works/<id:work>/", OneWork.as_view(), name="api_bridge_work"),
    path("me/byline/", OwnByline.as_view(), name="api_byline"),
]
