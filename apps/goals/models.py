from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.projects.fields import JsonText
from apps.projects.models import TenantModel
from apps.review.models import Inspection


class Feature(TenantModel):
    """A part of a goal. The root is the goal itself, and only the leaves are built."""

    class State(models.TextChoices):
        SCOUTING = "scouting", _("With a Scout")
        PROPOSED = "proposed", _("Waiting for the owner")
        SPLIT = "split", _("Split")
        READY = "ready", _("Waiting its turn")
        BUILDING = "building", _("Being built")
        CHECKING = "checking", _("Being checked")
        INTERRUPTED = "interrupted", _("Could not be checked")
        OFFERED = "offered", _("Ready to try")
        DONE = "done", _("Done")

    path = models.CharField(max_length=24, blank=True, help_text="Such as 2.1. The root's is empty.")
    title = models.CharField(max_length=100)
    goal = models.TextField()
    examples = JsonText(default=dict, help_text="The files of its examples: those that it inherited, and its own.")
    state = models.CharField(max_length=12, choices=State, default=State.SCOUTING)
    proposal = JsonText(default=dict, help_text="Its last split, with each part's examples.")
    request = models.PositiveIntegerField(default=0, help_text="In an app, its place among the plan's notes.")
    inspection = models.ForeignKey(
        Inspection, models.SET_NULL, null=True, related_name="+", help_text="In a library, the whole gate's visit."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_feature_per_path")]
        indexes = [models.Index(fields=["project", "state"], name="features_by_state")]

    def __str__(self) -> str:
        return f"{self.path} {self.title}".strip()

    @property
    def numbers(self) -> list[int]:
        """Its path, as something to sort by."""
        return [int(each) for each in self.path.split(".") if each]

    @property
    def depth(self) -> int:
        return len(self.numbers)

    @property
    def branch(self) -> str:
        return self.path.partition(".")[0]

    @property
    def is_leaf(self) -> bool:
        return self.state not in (self.State.SCOUTING, self.State.PROPOSED, self.State.SPLIT)


class Holding(TenantModel):
    """A library's feature relies on this file. A contract has one holder, and a Honey type any number."""

    feature = models.ForeignKey(Feature, models.CASCADE, related_name="+")
    path = models.CharField(max_length=200)
    is_spare = models.BooleanField(default=False, help_text="It is left from an undone split, for anyone to take.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "path", "feature"], name="one_holding_each")]

    def __str__(self) -> str:
        return self.path
