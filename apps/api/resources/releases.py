"""A release is a version of the app that passed the gate. The acts `publish`, `undo` and `redo` choose the live one."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.api.shapes import sentences
from apps.beekeeping.checked import checks_context
from apps.beekeeping.pages import project_context
from apps.formats.files import Json
from apps.hives import models
from apps.hives.programs import compiled
from apps.releases.models import Switch as SwitchRow


class Release(Shape):
    number = s.IntegerField()
    hash = s.CharField(source="content_hash")
    created = s.DateTimeField()


class ListedRelease(Release):
    is_live = s.BooleanField()


class GateReport(Shape):
    tried = sentences()
    caught = sentences()
    mended = sentences("What was sent back and put right on the way.")
    noteworthy = sentences("What is allowed, and may still not be what you want.")
    unchecked = sentences()
    independence = s.CharField(help_text="How far apart the writers of its tests and its code were.")
    wants_examples = s.BooleanField(help_text="Whether the act `more_examples` would check more.")


class Forecast(Shape):
    """What would happen to the live app."""

    sentences, obstacles = sentences(), sentences("Why it cannot be done.")


class Opinion(Shape):
    """The Reviewer's."""

    summary = s.CharField()
    remarks = sentences()


class Offer(Shape):
    release = Release()
    report = GateReport(source="*")
    review = Opinion(allow_null=True)
    is_mended_since_review = s.SerializerMethodField()
    exceptions = sentences("Exceptions to who can see what.")
    forecast = Forecast()
    departures = sentences("How it differs from previews that you approved. Publishing then needs `meant`.")
    done = sentences("What was done in its preview.")
    takes = s.IntegerField(help_text="Give it to `publish` to hold every later version to what was done.")

    def get_is_mended_since_review(self, offer: Json) -> bool:
        return bool(offer["review"] and offer["review"].of_code != offer["code"])


class Switch(Shape):
    """One move of the live app between two releases."""

    id = s.IntegerField()
    before = s.IntegerField(source="before.number")
    after = s.IntegerField(source="after.number")
    is_undo = s.BooleanField()
    at = s.DateTimeField()


class Move(Shape):
    switch = s.IntegerField(help_text="What the act takes.")
    release = Release(source="target", help_text="The one that would be live.")
    forecast = Forecast()


class WhichMove(Shape):
    act = s.ChoiceField(["undo", "redo"])


class Releases(OwnersEndpoint):
    @operation(lists=ListedRelease)
    def get(self) -> list[Any]:
        """List the releases, the newest first."""
        live = models.Hive.objects.filter(kind=models.Hive.Kind.LIVE, release=OuterRef("id"))
        is_live = Q(number=self.project.published or 0) if self.project.is_library else Exists(live)
        return self.page(models.Release.objects.defer("checks").annotate(is_live=is_live).order_by("-number"))


class Report(OwnersEndpoint):
    @operation(gives=GateReport)
    def get(self, number: int) -> Json:
        """Read the gate's report on a release."""
        release = get_object_or_404(models.Release.objects, number=number)
        return checks_context(release, compiled(self.project.id, release.id).app, on_preview=False)


class OnOffer(OwnersEndpoint):
    @operation(gives=Offer, also={204: None})
    def get(self) -> Json:
        """See the release that you may publish, and what that would do.

        With nothing newer it is the live one, which you publish again to change who may open it. There is none while
        the app is being built.
        """
        return project_context(self.project).get("checked")


class History(OwnersEndpoint):
    @operation(lists=Switch)
    def get(self) -> list[SwitchRow]:
        """List the moves between releases, the latest first."""
        switches: QuerySet[SwitchRow] = SwitchRow.objects.select_related("before", "after")
        return self.page(switches.defer("before__checks", "after__checks").order_by("-id"))


class Foretold(OwnersEndpoint):
    @operation(query=WhichMove, gives=Move, also={204: None})
    def get(self, act: str) -> Json:
        """See what an undo or a redo would do.

        It changes nothing. There is no answer if there is nothing to undo or redo.
        """
        return project_context(self.project, act)["move"]


urls = [
    path("projects/<slug:slug>/offer/", OnOffer.as_view(), name="api_offer"),
    path("projects/<slug:slug>/releases/", Releases.as_view(), name="api_releases"),
    path("projects/<slug:slug>/releases/<id:number>/report/", Report.as_view(), name="api_gate_report"),
    path("projects/<slug:slug>/history/", History.as_view(), name="api_history"),
    path("projects/<slug:slug>/forecast/", Foretold.as_view(), name="api_forecast"),
]
